import { QUEUE_WAIT_MS, waitOf } from '#shared/awp/basis-wait.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { formatDuration } from '#shared/base/format.ts';
import type { SessionFacts } from '#shared/model/moment.ts';
import { newestDrawn } from '../../sdk/frames.ts';
import { useManifest, useSession, useSource, useSourceInfo, type Draft } from '../../sdk/source.ts';
import { Checkbox } from '../../ui/inputs.tsx';
import { Note } from '../../ui/messages.tsx';

/** An age below this is not worth a word, and would change too fast to read. */
const AGE_STEP_NS = 5e8;

const WAITS = {
  approval: { why: 'This needs approval.', despite: 'even if approved' },
  queue: { why: 'This queues if the machine is busy.', despite: 'when its turn comes' },
};

/** The wait that a draft's basis may not outlast, if there is one. Only then may the basis be left out. */
export function riskyWait(manifest: WorldManifest, { mode }: SessionFacts, draft: Draft) {
  const wait = waitOf(manifest, draft);
  const { max_basis_age_ms: maxAgeMs = Infinity } = manifest.safety_policy;
  return wait === 'approval' || (mode === 'streaming' && maxAgeMs < QUEUE_WAIT_MS) ? wait : undefined;
}

interface BasisChoiceProps {
  wait: ReturnType<typeof riskyWait>;
  hasBasis: boolean;
  onChange: (hasBasis: boolean) => void;
}

/** Says what the action will cite. Where it may have to wait, the basis may be left out. */
export function BasisChoice({ wait, hasBasis, onChange }: BasisChoiceProps) {
  const { id } = useSourceInfo();
  const session = useSession();
  const maxAgeMs = useManifest()?.safety_policy.max_basis_age_ms;
  const text = useSource(({ moment }) => {
    const basis = newestDrawn(id, session?.id);
    if (!basis) return 'No basis: this window has drawn no frame yet';
    const steps =
      session?.mode === 'streaming' ? Math.floor(((moment?.atNs ?? 0) - basis.captureNs) / AGE_STEP_NS) : 0;
    return `Basis: the newest frame drawn${steps > 0 ? `, over ${formatDuration(steps * AGE_STEP_NS)} old` : ''}`;
  });
  const basis = <small className="muted clip">{text}</small>;
  if (!wait) return basis;

  const limit =
    maxAgeMs === undefined
      ? ''
      : `, and past ${formatDuration(maxAgeMs * 1e6)} the world rejects the action ${WAITS[wait].despite}`;
  return (
    <>
      <Note tone={hasBasis && limit ? 'warn' : 'muted'}>
        <small>
          {WAITS[wait].why}{' '}
          {hasBasis ? `Its basis ages meanwhile${limit}.` : 'A world that insists on a basis will refuse it.'}
        </small>
      </Note>
      <Checkbox checked={hasBasis} onChange={onChange}>
        {basis}
      </Checkbox>
    </>
  );
}
