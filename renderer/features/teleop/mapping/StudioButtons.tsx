import type { LoopStep } from '#shared/control/teleop/mapping.ts';
import { Bounded } from '../look/Bounded.tsx';
import { Binding, type Editing } from './editors.tsx';

const EPISODE_BUTTONS: [LoopStep, string][] = [
  ['reset', 'Reset the world'],
  ['start', 'Start an episode'],
  ['success', 'Save as success'],
  ['failure', 'Save as failure'],
  ['discard', 'Discard it'],
  ['redo', 'Redo the last'],
];

export function StudioButtons({ mapping, edit }: Omit<Editing, 'manifest'>) {
  const { deadman, fast, slowFactor, nextGroup, episodes } = mapping;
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
      {mapping.fields.length > 0 && bound('Next group', nextGroup, (next) => edit({ nextGroup: next }))}
      {EPISODE_BUTTONS.map(([mark, label]) =>
        bound(label, episodes[mark], (next) => edit({ episodes: { ...episodes, [mark]: next } })),
      )}
    </div>
  );
}
