import './compare.css';
import { FolderOpen, GitCompareArrows, RefreshCw } from 'lucide-react';
import { useState } from 'react';
import { chooseAndOpen } from '../../sdk/open-files.ts';
import type { PanelProps } from '../../sdk/panel.ts';
import { useSourceInfo } from '../../sdk/source.ts';
import { attempt, useStudio } from '../../sdk/studio.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Select } from '../../ui/inputs.tsx';
import { Empty, Loading, ProblemNote } from '../../ui/messages.tsx';
import { ChannelChoice } from './ChannelChoice.tsx';
import { ComparisonView } from './ComparisonView.tsx';
import { ToleranceField, toleranceIn } from './ToleranceField.tsx';
import { useComparison } from './use-comparison.ts';

const NONE: string[] = [];

/** The source on screen is A. */
export default function ComparePanel({ params, setParams }: PanelProps) {
  const own = useSourceInfo();
  const sources = useStudio((studio) => studio.engine?.sources);
  const [chosenId, choose] = useState<string>();
  const [ignoredByRun, setIgnored] = useState<Record<string, string[] | undefined>>({});
  const [round, setRound] = useState(0);

  const others = sources?.filter(({ id }) => id !== own.id) ?? [];
  const other = others.find(({ id }) => id === chosenId) ?? others.findLast(({ file }) => file) ?? others[0];
  const ownId = own.id;
  const ignored = ignoredByRun[other?.id ?? ''] ?? NONE;
  const tolerance = toleranceIn(params);
  const { key, comparison, latest, problem, isReading } = useComparison(
    other,
    { ignoredChannels: ignored, tolerance },
    round,
  );

  const openAnother = () =>
    attempt(chooseAndOpen(ownId).then(([opened]) => opened !== undefined && choose(opened)));
  if (!other)
    return (
      <Empty
        icon={GitCompareArrows}
        title="Compare two runs"
        action={<Button onClick={openAnother}>Open another run…</Button>}
      >
        See where another recording or log first departs from this one.
      </Empty>
    );
  return (
    <>
      <div className="toolbar">
        <span className="muted">A is this run. B is</span>
        <Select
          label="Run B"
          value={other.id}
          options={others.map(({ id, name }) => ({ value: id, label: name }))}
          onChange={choose}
        />
        <IconButton icon={FolderOpen} label="Open another run" onClick={openAnother} />
        <IconButton icon={RefreshCw} label="Compare again" onClick={() => setRound(round + 1)} />
        <ChannelChoice
          comparison={latest}
          ignored={ignored}
          onChange={(names) => setIgnored({ ...ignoredByRun, [other.id]: names })}
        />
        <ToleranceField
          value={tolerance}
          fallback={latest?.tolerance}
          onChange={(next) => setParams({ tolerance: next })}
        />
        {!(own.file && other.file) && (
          <span className="muted clip">A live run is compared as it stood then.</span>
        )}
      </div>
      {problem && <ProblemNote problem={problem} />}
      {comparison && <ComparisonView key={key} comparison={comparison} other={other} />}
      {!problem && !comparison && <Loading>{isReading ? 'Reading…' : 'Comparing…'}</Loading>}
    </>
  );
}
