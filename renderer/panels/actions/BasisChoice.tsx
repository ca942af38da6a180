import { formatDuration } from '#shared/format.ts';
import { newestDrawn } from '../../state/frames.ts';
import { useManifest, useSession, useSource, useSourceInfo } from '../../state/source.ts';
import { Checkbox } from '../../ui/inputs.tsx';
import { Note } from '../../ui/messages.tsx';

/** An age below this is not worth a word, and would change too fast to read. */
const AGE_STEP_NS = 5e8;

interface BasisChoiceProps {
  needsApproval: boolean;
  hasBasis: boolean;
  onChange: (hasBasis: boolean) => void;
}

/** Says what the action will cite. Where it must wait for a person, the basis may be left out. */
export function BasisChoice({ needsApproval, hasBasis, onChange }: BasisChoiceProps) {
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
  if (!needsApproval) return basis;

  const limit =
    maxAgeMs === undefined
      ? ''
      : `, and past ${formatDuration(maxAgeMs * 1e6)} the world rejects the action even if approved`;
  return (
    <>
      <Note tone={hasBasis && limit ? 'warn' : 'muted'}>
        <small>
          This needs approval.{' '}
          {hasBasis ? `Its basis ages meanwhile${limit}.` : 'A world that insists on a basis will refuse it.'}
        </small>
      </Note>
      <Checkbox checked={hasBasis} onChange={onChange}>
        {basis}
      </Checkbox>
    </>
  );
}
