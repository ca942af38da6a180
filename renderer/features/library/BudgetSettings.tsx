import { useState } from 'react';
import { MIN_BUDGET_BYTES, type LibraryView } from '#shared/api/recordings.ts';
import { formatBytes } from '#shared/base/format.ts';
import { engine } from '../../sdk/engine.ts';
import { attempt } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { Labelled, NumberInput, type Typed } from '../../ui/inputs.tsx';
import { DeletionNote, useDeletion } from './DeletionNote.tsx';
import { useLibrary } from './use-library.ts';

/** It waits for its button, since a half-typed budget would delete history. */
function Budget({ budgetBytes, unkeptBytes, onSet }: LibraryView & { onSet: () => void }) {
  const [gigabytes, setGigabytes] = useState<Typed>(budgetBytes / 1e9);
  const bytes = Math.round(Number(gigabytes) * 1e9);
  const isValid = bytes >= MIN_BUDGET_BYTES;
  const deletion = useDeletion(
    isValid && bytes !== budgetBytes ? { kind: 'budget', bytes } : undefined,
    unkeptBytes,
  );
  return (
    <>
      <div className="row settings-budget">
        <Labelled label="Disk budget">
          <NumberInput unit="GB" aria-invalid={!isValid} value={gigabytes} onChange={setGigabytes} />
        </Labelled>
        <Button disabled={!deletion} onClick={() => attempt(engine.setBudget(bytes).then(onSet))}>
          Set the budget
        </Button>
      </div>
      <p className="muted">
        At least {formatBytes(MIN_BUDGET_BYTES)}; {formatBytes(unkeptBytes)} is in use. Past the budget the
        demo’s history goes first, then the oldest. What is kept or open never does. Incidents that the studio
        keeps by itself get half as much again.
      </p>
      <DeletionNote subject="This" deletion={deletion} />
    </>
  );
}

export function BudgetSettings() {
  const { view, refresh } = useLibrary();
  return (
    <>
      <h3 className="heading">Recordings</h3>
      {view && <Budget {...view} onSet={refresh} />}
    </>
  );
}
