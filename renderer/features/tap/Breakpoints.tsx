import type { Breakpoint, HeldRequest, TappedAgentStatus } from '#shared/api/tap.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { formatCount, formatDuration } from '#shared/base/format.ts';
import { useManifest, useSession, useSourceInfo } from '../../sdk/source.ts';
import { intervene } from '../../sdk/taps.ts';
import { Button } from '../../ui/Button.tsx';
import { Checkbox } from '../../ui/inputs.tsx';
import { Note } from '../../ui/messages.tsx';
import { useNowMs } from '../../ui/use-now.ts';

const CLOCK_MS = 100;

const typeOf = (breakpoint: Breakpoint) => ('type' in breakpoint ? breakpoint.type : undefined);
const isSame = (a: Breakpoint, b: Breakpoint) => a.method === b.method && typeOf(a) === typeOf(b);
const seconds = (ms: number) => `${(Math.max(0, ms) / 1000).toFixed(1)} s`;

export function Breakpoints({
  agent: { breakpoints, held },
  isPast,
}: {
  agent: TappedAgentStatus;
  isPast: boolean;
}) {
  const { id } = useSourceInfo();
  const session = useSession();
  // One that is set stays in view, even if a later session lacks its type.
  const types = new Set([
    ...(session?.actionTypes ?? []),
    ...breakpoints.flatMap((each) => typeOf(each) ?? []),
  ]);
  const hasTicks = session?.mode === 'lockstep' || breakpoints.some(({ method }) => method === 'world.tick');
  const maxAgeMs = useManifest()?.safety_policy.max_basis_age_ms;
  const mayGoStale = session?.mode === 'streaming' && maxAgeMs !== undefined && breakpoints.length > 0;
  const toggle = (label: string, breakpoint: Breakpoint) => {
    const others = breakpoints.filter((each) => !isSame(each, breakpoint));
    return (
      <Checkbox
        key={label}
        checked={others.length < breakpoints.length}
        onChange={(isOn) =>
          intervene(id, { kind: 'breakpoints', breakpoints: isOn ? [...others, breakpoint] : others })
        }
      >
        {label}
      </Checkbox>
    );
  };
  return (
    <section className="stack">
      <h3 className="heading">Breakpoints</h3>
      {toggle('Hold every submission', { method: 'action.submit' })}
      {hasTicks && toggle('Hold every tick, to step the agent', { method: 'world.tick' })}
      <div className="row interventions-wrap" role="group" aria-label="Hold one type">
        {types.size > 0 && <span className="muted">Hold one type:</span>}
        {[...types].map((type) => toggle(type, { method: 'action.submit', type }))}
      </div>
      {mayGoStale && held.length === 0 && (
        <Note tone="warn">
          This world runs on while a request is held, and refuses one whose basis is older than{' '}
          {formatDuration(maxAgeMs * NS_PER_MS)}.
        </Note>
      )}
      {held.length > 0 && <HeldList held={held} isPast={isPast} />}
      {held.length === 0 && breakpoints.length > 0 && (
        <p className="muted">Nothing is held yet. Heartbeats and cancels always pass.</p>
      )}
    </section>
  );
}

function HeldList({ held, isPast }: { held: HeldRequest[]; isPast: boolean }) {
  const { id } = useSourceInfo();
  const nowMs = useNowMs(CLOCK_MS);
  return (
    <ul className="stack" aria-label="Held requests">
      {held.map(({ handle, method, type, actionId, params, count = 1, heldAtMs, staleAtMs }, index) => {
        const isTick = method === 'world.tick';
        // Each step's tick takes the place of the last, which keeps the keyboard on the button.
        return (
          <li key={isTick ? `tick ${index}` : handle} className="stack held-request">
            <div className="row">
              <strong className="clip">{type ?? method}</strong>
              <span className="muted clip grow">{isTick ? formatCount(count, 'tick') : actionId}</span>
              <span className="muted">{seconds(nowMs - heldAtMs)}</span>
            </div>
            {params !== undefined && <code style={{ overflowWrap: 'anywhere' }}>{params}</code>}
            {staleAtMs !== undefined && (
              <Note tone="warn">
                {nowMs < staleAtMs
                  ? `It goes stale in ${seconds(staleAtMs - nowMs)}.`
                  : 'It has gone stale: the world will refuse it (AWP-SAF-013).'}
              </Note>
            )}
            <div className="row">
              <Button
                look="primary"
                data-repeats={isTick || undefined}
                disabled={isPast}
                onClick={() => intervene(id, { kind: 'release', handle })}
              >
                {isTick ? 'Step' : 'Release'}
              </Button>
              <Button onClick={() => intervene(id, { kind: 'refuse', handle })}>Refuse</Button>
            </div>
          </li>
        );
      })}
    </ul>
  );
}
