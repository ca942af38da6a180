import type { Deadline } from '#shared/control/approvals/inbox.ts';
import { formatTimeTo } from '#shared/base/format.ts';
import { useNowMs } from '../../ui/use-now.ts';

const URGENT_MS = 10_000;
const CAUSES: Record<Deadline['cause'], string> = {
  'approval-timeout': 'the approval timeout',
  'max-duration': 'the action’s longest duration',
  'action-deadline': 'the action’s own deadline',
};
const CLOCKS: Record<Deadline['clock'], string> = {
  wall: '',
  simulated: ' of simulated time',
  unknown: ', or longer in lockstep,',
};

function useLeftMs({ endsAtMs, leftMs }: Deadline): number {
  const nowMs = useNowMs(250);
  return Math.max(0, endsAtMs === undefined ? leftMs : endsAtMs - nowMs);
}

/** Always an estimate: a request does not say when it was made. */
export function Countdown({ deadline, isBrief = false }: { deadline: Deadline; isBrief?: boolean }) {
  const leftMs = useLeftMs(deadline);
  const left = formatTimeTo(Math.ceil(leftMs / 1000) * 1e9, 1e9);
  const tone = leftMs < URGENT_MS && deadline.clock !== 'simulated' ? 'warn' : 'accent';
  return (
    <span className="countdown" data-tone={tone}>
      <progress value={leftMs} max={deadline.totalMs} aria-label="Time left" />
      <span className={isBrief ? 'muted' : undefined}>
        {isBrief
          ? `about ${left} ${deadline.clock === 'simulated' ? 'simulated' : 'left'}`
          : `An estimated ${left}${CLOCKS[deadline.clock]} until ${CAUSES[deadline.cause]}`}
      </span>
    </span>
  );
}
