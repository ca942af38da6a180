import { Circle } from 'lucide-react';
import { useState } from 'react';
import { textTask } from '#shared/awp/choices.ts';
import type { LoopStep, Mapping } from '#shared/control/teleop/mapping.ts';
import { heldBy } from '#shared/api/control-route.ts';
import { engine } from '../../../sdk/engine.ts';
import { savePreferences } from '../../../sdk/preferences.ts';
import { useManifest, useMotionLock, useSession, useSourceInfo } from '../../../sdk/source.ts';
import { attempt } from '../../../sdk/studio.ts';
import { Button } from '../../../ui/Button.tsx';
import { TextInput } from '../../../ui/inputs.tsx';
import { Badge, Note } from '../../../ui/messages.tsx';
import { Bounded } from '../look/Bounded.tsx';
import { buttonLabel } from '../look/teleop-look.tsx';
import { useEpisodeGoal } from '../state/episode-goal.ts';

const MAX_GOAL = 100_000;

function TaskField({ task = '', isLocked }: { task: string | undefined; isLocked: boolean }) {
  const { id } = useSourceInfo();
  const [text, setText] = useState(task);
  const save = () => {
    const typed = textTask(text);
    if (typed && text !== task) attempt(engine.updateTask(id, typed));
    else setText(task);
  };
  return (
    <TextInput
      aria-label="Task of the demonstrations"
      placeholder="The task, such as “Put the cube in the bin”"
      disabled={isLocked}
      value={text}
      onChange={setText}
      onBlur={save}
      onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
    />
  );
}

export function Episodes({ mapping }: { mapping: Mapping }) {
  const source = useSourceInfo();
  const manifest = useManifest();
  const session = useSession();
  const isHeld = heldBy(source).length > 0;
  const isLocked = useMotionLock() !== undefined || !isHeld;
  const goal = useEpisodeGoal();
  const { episode, interruptedEpisode: interrupted, saved, lastSaved } = source.control?.teleop ?? {};
  const { successes = 0, failures = 0 } = saved ?? {};
  const button = (step: Exclude<LoopStep, 'reset'>, label: string, isEnabled = true) => (
    <Button
      className="grow"
      title={mapping.episodes[step].map(buttonLabel).join(', ')}
      disabled={!isEnabled}
      onClick={() => attempt(engine.markEpisode(source.id, step))}
    >
      {label}
    </Button>
  );
  return (
    <section className="stack">
      <div className="row drive-episode">
        <h3 className="heading grow">Demonstrations</h3>
        {episode !== undefined && (
          <Badge tone="good" icon={Circle}>
            Recording episode {episode}
          </Badge>
        )}
      </div>
      {manifest?.capabilities?.task && (
        <TaskField key={session?.task} task={session?.task} isLocked={isLocked} />
      )}
      <div className="row">
        <span>{successes} of</span>
        <Bounded
          label="Goal"
          range={[1, MAX_GOAL]}
          value={goal}
          onChange={(next) => savePreferences(source.id, { episodeGoal: Math.round(next) })}
        />
        <span className="grow">successes</span>
        {failures > 0 && <span className="muted">{failures} failed</span>}
      </div>
      <div className="drive-progress">
        <div style={{ width: `${Math.min(100, (100 * successes) / goal)}%` }} />
      </div>
      <div className="row">
        {episode === undefined ? (
          <>
            {button('start', 'Start an episode', isHeld)}
            {button('redo', 'Redo the last', lastSaved !== undefined)}
          </>
        ) : (
          <>
            {button('success', 'Success')}
            {button('failure', 'Failure')}
            {button('discard', 'Discard')}
          </>
        )}
      </div>
      {interrupted !== undefined && (
        <Note tone="warn">
          Episode {interrupted} was interrupted by a reset or the end of your control, and is not labelled in
          exports.
        </Note>
      )}
    </section>
  );
}
