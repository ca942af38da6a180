import { Download, Tag, X } from 'lucide-react';
import { useMemo, useState } from 'react';
import { formatCount } from '#shared/base/format.ts';
import { inFigures } from '#shared/base/limits.ts';
import { RUN_LIMITS, type Run } from '#shared/runs/run.ts';
import { showDialog } from '../../../sdk/dialog.ts';
import { attempt } from '../../../sdk/studio.ts';
import { Button } from '../../../ui/Button.tsx';
import { Checkbox, Labelled, SearchInput, Segmented, TextInput } from '../../../ui/inputs.tsx';
import { Badge } from '../../../ui/messages.tsx';
import { Popover } from '../../../ui/overlays.tsx';
import { keyOf, refOf, tagRuns, useRuns } from '../state/runs.ts';

const RESULTS = [
  { value: 'all', label: 'All' },
  { value: 'others', label: 'Not passed' },
  { value: 'passed', label: 'Passed' },
] as const;

function TagForm({ chosen }: { chosen: Run[] }) {
  const [typed, setTyped] = useState('');
  const all = useRuns((state) => state.scored?.runs);
  const known = [...new Set(all?.flatMap(({ tags }) => tags))].sort();
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (typed.trim() !== '') attempt(tagRuns(chosen, typed, true).then(() => setTyped('')));
      }}
    >
      <Labelled label={`New tag for ${formatCount(chosen.length, 'run')}`}>
        <TextInput
          value={typed}
          maxLength={RUN_LIMITS.nameCharacters}
          placeholder="Type, and press Enter"
          onChange={setTyped}
        />
      </Labelled>
      {known.map((tag) => (
        <Checkbox
          key={tag}
          checked={chosen.every(({ tags }) => tags.includes(tag))}
          onChange={(isOn) => attempt(tagRuns(chosen, tag, isOn))}
        >
          <span className="clip">{tag}</span>
        </Checkbox>
      ))}
    </form>
  );
}

export function TableTools({ shown, all, chosen }: { shown: Run[]; all: number; chosen: Run[] }) {
  const keys = useRuns((state) => state.chosen);
  const hidden = useMemo(
    () => chosen.length - shown.filter((run) => keys.has(keyOf(run))).length,
    [chosen, shown, keys],
  );
  const search = useRuns((state) => state.search);
  const result = useRuns((state) => state.result);
  return (
    <div className="toolbar run-tools">
      <SearchInput
        label="Search the runs"
        placeholder="Search, or compare: seed<10"
        value={search}
        onChange={(text) => useRuns.setState({ search: text })}
      />
      <Segmented
        label="Result"
        options={RESULTS}
        value={result}
        onChange={(next) => useRuns.setState({ result: next })}
      />
      <span className="muted">
        {shown.length < all
          ? `${inFigures(shown.length)} of ${formatCount(all, 'run')}`
          : formatCount(all, 'run')}
      </span>
      <span className="grow" />
      {chosen.length === 0 ? (
        <span className="muted">Tick runs to overlay, tag or export them</span>
      ) : (
        <>
          {hidden > 0 && <Badge tone="warn">{inFigures(hidden)} chosen but hidden</Badge>}
          <Popover
            label="Tags"
            trigger={
              <Button look="quiet" icon={Tag}>
                Tag…
              </Button>
            }
          >
            <TagForm chosen={chosen} />
          </Popover>
          <Button
            look="quiet"
            icon={Download}
            onClick={() =>
              showDialog({
                kind: 'dataset',
                subject: { runs: chosen.map((run) => ({ ...refOf(run), success: run.success })) },
              })
            }
          >
            LeRobot…
          </Button>
          <Button look="quiet" icon={X} onClick={() => useRuns.setState({ chosen: new Set() })}>
            Clear {inFigures(chosen.length)} chosen
          </Button>
        </>
      )}
    </div>
  );
}
