import type { EpisodeMark } from '#shared/api/teleop.ts';
import { Binding, Bounded, type Editing } from './editors.tsx';

const EPISODE_BUTTONS: [EpisodeMark, string][] = [
  ['start', 'Start an episode'],
  ['success', 'Save as success'],
  ['failure', 'Save as failure'],
  ['discard', 'Discard it'],
];

export function StudioButtons({ mapping, edit }: Omit<Editing, 'manifest'>) {
  const { deadman, fast, slowFactor, episodes } = mapping;
  return (
    <div className="mapping-buttons">
      <span className="muted">Dead-man</span>
      <Binding label="Dead-man" least={1} buttons={deadman} onChange={(next) => edit({ deadman: next })} />
      <span className="muted">Fast mode</span>
      <Binding label="Fast mode" buttons={fast} onChange={(next) => edit({ fast: next })} />
      <span className="muted">Slow factor</span>
      <Bounded
        label="Slow factor"
        range={[0.01, 1]}
        value={slowFactor}
        onChange={(next) => edit({ slowFactor: next })}
      />
      {EPISODE_BUTTONS.map(([mark, label]) => [
        <span key={label} className="muted">
          {label}
        </span>,
        <Binding
          key={mark}
          label={label}
          buttons={episodes[mark]}
          onChange={(next) => edit({ episodes: { ...episodes, [mark]: next } })}
        />,
      ])}
    </div>
  );
}
