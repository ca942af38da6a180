import { useState } from 'react';
import type { SessionFacts } from '#shared/api/queries.ts';
import { preemptionPolicies } from '#shared/awp/manifest.ts';
import type { ActionType, WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { embodimentsOffering } from '../../state/draft.ts';
import { newestDrawn } from '../../state/frames.ts';
import { sourceState, useSource, useSourceInfo, type Draft } from '../../state/source.ts';
import { formatDuration } from '../../ui/format.ts';
import { Checkbox, Labelled, NumberInput, Select, type Typed } from '../../ui/inputs.tsx';
import { Note } from '../../ui/messages.tsx';
import { useUnreadable } from './form-context.ts';

interface SendOptionsProps {
  manifest: WorldManifest;
  session: SessionFacts;
  declared: ActionType;
  draft: Draft;
  onEdit: (change: Partial<Draft>) => void;
  hasBasis: boolean;
  onHasBasis: (hasBasis: boolean) => void;
}

/** What goes with an action beside its params. */
export function SendOptions({
  manifest,
  session,
  declared,
  draft,
  onEdit,
  hasBasis,
  onHasBasis,
}: SendOptionsProps) {
  const { id } = useSourceInfo();
  const policies = preemptionPolicies(declared);
  const [badDeadline, setBadDeadline] = useState<Typed>();
  useUnreadable('deadline', badDeadline !== undefined);
  const setDeadline = (typed: Typed) => {
    const isValid = typed === undefined || (Number.isSafeInteger(typed) && Number(typed) >= 1);
    setBadDeadline(isValid ? undefined : typed);
    if (isValid) onEdit({ deadline_ms: typed as number | undefined });
  };

  const { max_basis_age_ms: maxAgeMs } = manifest.safety_policy;
  return (
    <div className="stack send-options">
      <div className="send-options-grid">
        {session.embodiments.length > 1 && (
          <Labelled label="Embodiment">
            <Select
              label="Embodiment"
              value={draft.embodiment_id ?? ''}
              options={embodimentsOffering(sourceState(id), draft.type)}
              onChange={(embodiment_id) => onEdit({ embodiment_id })}
            />
          </Labelled>
        )}
        <Labelled label="If busy">
          <Select
            label="Preemption"
            value={draft.preempt ?? policies[0] ?? 'reject'}
            options={policies}
            onChange={(preempt) => onEdit({ preempt })}
          />
        </Labelled>
        <Labelled label="Deadline">
          <NumberInput
            unit="ms"
            placeholder={String(declared.max_duration_ms ?? 'none')}
            aria-invalid={badDeadline !== undefined}
            value={badDeadline ?? draft.deadline_ms}
            onChange={setDeadline}
          />
        </Labelled>
      </div>
      {declared.requires_approval ? (
        <>
          <Checkbox checked={hasBasis} onChange={onHasBasis}>
            <Basis session={session} />
          </Checkbox>
          <Note tone={hasBasis && maxAgeMs !== undefined ? 'warn' : 'muted'}>
            <p>
              This needs approval. {hasBasis && 'The basis ages while it waits'}
              {hasBasis &&
                (maxAgeMs === undefined
                  ? '.'
                  : `, and past ${formatDuration(maxAgeMs * 1e6)} the world rejects the action even if it is approved. Untick the basis to leave it out; a world that insists on one will say so.`)}
            </p>
          </Note>
        </>
      ) : (
        <Basis session={session} />
      )}
    </div>
  );
}

function Basis({ session }: { session: SessionFacts }) {
  const { id } = useSourceInfo();
  // Half a second is steady enough to read.
  useSource(({ moment }) => Math.floor((moment?.atNs ?? 0) / 5e8));
  const basis = newestDrawn(id, session.id);
  const ageNs = Math.max(0, (sourceState(id).moment?.atNs ?? 0) - (basis?.captureNs ?? 0));
  return (
    <small className="muted clip" title="The action cites the newest frame that this window drew">
      {basis
        ? `Basis: the newest frame drawn${session.mode === 'streaming' && ageNs > 5e8 ? `, ${formatDuration(ageNs)} old` : ''}`
        : 'No basis: this window has drawn no frame yet'}
    </small>
  );
}
