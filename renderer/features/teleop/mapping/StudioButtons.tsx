import type { EpisodeMark } from '#shared/data/drive-events.ts';
import { Binding, Bounded, type Editing } from './editors.tsx';

const EPISODE_BUTTONS: [EpisodeMark, string][] = [
  ['start', 'Start an episode'],
  ['success', 'Save as success'],
  ['failure', 'Save as failure'],
  ['discard', 'Discard it'],
];

export function StudioButtons({ mapping, edit }: Omit<Editing, 'manifest'>) {
  const { deadman, fast, slowFactor, episodes } = mapping;
  const bound = (label: string, buttons: string[], onChange: (buttons: string[]) => void, least = 0) => (
    <div className="row" key={label}>
      <span className="muted">{label}</span>
      <Binding {...{ label, buttons, onChange, least }} />
    </div>
  );
  return (
    <div className="mapping-buttons">
      {bound('Dead-man', deadman, (next) => edit({ deadman: next }), 1)}
      {bound('Fast mode', fast, (next) => edit({ fast: next }))}
      <div className="row">
        <span className="muted">Slow factor</span>
        <Bounded
          label="Slow factor"
          range={[0.01, 1]}
          value={slowFactor}
          onChange={(next) => edit({ slowFactor: next })}
        />
      </div>
      {EPISODE_BUTTONS.map(([mark, label]) =>
        bound(label, episodes[mark], (next) => edit({ episodes: { ...episodes, [mark]: next } })),
      )}
    </div>
  );
}
