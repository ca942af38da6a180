import { FastForward, Play, Square, StepForward } from 'lucide-react';
import { useState } from 'react';
import type { TickPlan, TickWait } from '#shared/api/link.ts';
import { isRunning, isWaiting } from '#shared/awp/tables/lifecycle.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { engine } from '../../sdk/engine.ts';
import { useQuery } from '../../sdk/query.ts';
import { useMotionLock, useSource, useLiveSource } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { NumberInput, type Typed } from '../../ui/inputs.tsx';
import { Note } from '../../ui/messages.tsx';

function describeWait({ awaitsResult, awaitsChannels }: TickWait, isBarrier: boolean): string {
  if (!awaitsResult)
    return `The world has advanced, but has sent no frame for it on ${awaitsChannels.join(', ')}.`;
  return isBarrier
    ? 'The barrier holds until every other bound session has ticked too.'
    : 'The world has not answered world.tick.';
}

export function TickControls({ manifest }: { manifest: WorldManifest }) {
  const {
    id,
    status: { ticking },
  } = useLiveSource();
  const tick = useSource(({ moment }) => moment?.tick);
  const selectedNs = useSource(({ selectedAction }) => selectedAction?.submittedNs);
  const isLocked = useMotionLock() !== undefined || ticking !== undefined;
  const [count, setCount] = useState<Typed>(10);
  const [rateHz, setRateHz] = useState<Typed>(50);

  const unfinished = useQuery('actions', { limit: 20, onlyOpen: true }, { on: 'control' })?.actions.filter(
    ({ latest }) => isWaiting(latest.state) || isRunning(latest.state),
  );
  const awaited = (unfinished?.find(({ submittedNs }) => submittedNs === selectedNs) ?? unfinished?.at(-1))
    ?.submit;
  const advance = (plan: TickPlan) => () => attempt(engine.advance(id, plan));
  return (
    <div className="stack tick-controls" role="group" aria-label="Lockstep">
      <div className="row">
        <strong className="grow" data-testid="tick">
          Tick {tick}
        </strong>
        <Button data-repeats icon={StepForward} disabled={isLocked} onClick={advance({ count: 1 })}>
          Step
        </Button>
        <Button
          icon={FastForward}
          disabled={isLocked || !awaited}
          title={
            awaited ? `Tick until ${awaited.type} ${awaited.action_id} ends` : 'Tick until an action ends'
          }
          onClick={awaited && advance({ untilEnded: awaited.action_id })}
        >
          Until it ends
        </Button>
      </div>
      <div className="row">
        <NumberInput
          className="grow"
          aria-label="Ticks to step"
          unit="ticks"
          value={count}
          onChange={setCount}
        />
        <Button
          disabled={isLocked || !Number.isSafeInteger(count) || Number(count) < 1}
          onClick={advance({ count: Number(count) })}
        >
          Step N
        </Button>
        <NumberInput
          className="grow"
          aria-label="Ticks per second"
          unit="Hz"
          value={rateHz}
          onChange={setRateHz}
        />
        {ticking ? (
          <Button icon={Square} onClick={() => attempt(engine.stopTicking(id))}>
            Stop
          </Button>
        ) : (
          <Button
            icon={Play}
            disabled={isLocked || !(Number(rateHz) > 0)}
            onClick={advance({ rateHz: Number(rateHz) })}
          >
            Run
          </Button>
        )}
      </div>
      {!ticking && (
        <small className="muted">
          {awaited ? 'An action goes on only as you tick.' : 'Time passes only as you tick.'}
          {manifest.tick_authority === 'barrier' && ' Other agents wait for you.'}
        </small>
      )}
      {ticking?.stalled && (
        <Note tone="warn">
          <strong>Waiting for tick {ticking.stalled.tick}</strong>
          <p>{describeWait(ticking.stalled, manifest.tick_authority === 'barrier')}</p>
        </Note>
      )}
    </div>
  );
}
