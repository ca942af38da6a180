import { useState } from 'react';
import { preemptionPolicies } from '#shared/awp/manifest.ts';
import type { ActionType } from '#shared/awp/schemas/manifest.ts';
import type { SessionFacts } from '#shared/model/moment.ts';
import { embodimentsOffering } from '../../sdk/draft.ts';
import { sourceState, useSourceInfo, type Draft } from '../../sdk/source.ts';
import { Labelled, NumberInput, Select, type Typed } from '../../ui/inputs.tsx';
import { useUnreadable } from './form-context.ts';

interface SendOptionsProps {
  session: SessionFacts;
  declared: ActionType;
  draft: Draft;
  onEdit: (change: Partial<Draft>) => void;
}

/** What goes with an action beside its params. */
export function SendOptions({ session, declared, draft, onEdit }: SendOptionsProps) {
  const { id } = useSourceInfo();
  const policies = preemptionPolicies(declared);
  const [badDeadline, setBadDeadline] = useState<Typed>();
  useUnreadable('deadline', badDeadline !== undefined);
  const setDeadline = (typed: Typed) => {
    const isValid = typed === undefined || (Number.isSafeInteger(typed) && Number(typed) >= 1);
    setBadDeadline(isValid ? undefined : typed);
    if (isValid) onEdit({ deadline_ms: typed as number | undefined });
  };

  return (
    <div className="send-options">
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
  );
}
