import './compare.css';
import { FolderOpen, GitCompareArrows, RefreshCw } from 'lucide-react';
import { use, useEffect, useState } from 'react';
import { unpackComparison, type Comparison } from '#shared/model/comparison.ts';
import { toProblem, type Problem } from '#shared/base/problem.ts';
import { engine } from '../../sdk/engine.ts';
import { chooseAndOpen } from '../../sdk/open-files.ts';
import { PanelVisibleContext } from '../../sdk/panel.ts';
import { shownSessionOf, useSourceInfo } from '../../sdk/source.ts';
import { attempt, useStudio } from '../../sdk/studio.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Select } from '../../ui/inputs.tsx';
import { Empty, Loading, ProblemNote } from '../../ui/messages.tsx';
import { ChannelChoice } from './ChannelChoice.tsx';
import { ComparisonView } from './ComparisonView.tsx';

const NONE: string[] = [];

/** The source on screen is A. */
export default function ComparePanel() {
  const own = useSourceInfo();
  const sources = useStudio((studio) => studio.engine?.sources);
  const isVisible = use(PanelVisibleContext);
  const [chosenId, choose] = useState<string>();
  const [ignoredByRun, setIgnored] = useState<Record<string, string[] | undefined>>({});
  const [round, setRound] = useState(0);
  const [answer, setAnswer] = useState<{ key: string; comparison?: Comparison; problem?: Problem }>();

  const others = sources?.filter(({ id }) => id !== own.id) ?? [];
  const other = others.find(({ id }) => id === chosenId) ?? others.findLast(({ file }) => file) ?? others[0];
  const isReading = [own, other].some((source) => source?.file?.phase === 'reading');
  const [ownId, otherId] = [own.id, other?.id];
  const ignored = ignoredByRun[otherId ?? ''] ?? NONE;
  const key = JSON.stringify([otherId, shownSessionOf(other), round, ignored]);
  const isWanted = isVisible && !isReading && answer?.key !== key;
  useEffect(() => {
    if (!isWanted || otherId === undefined) return undefined;
    let isCurrent = true;
    engine.compare(ownId, otherId, ignored).then(
      (packed) => isCurrent && setAnswer({ key, comparison: unpackComparison(packed) }),
      (error: unknown) => isCurrent && setAnswer({ key, problem: toProblem(error) }),
    );
    return () => void (isCurrent = false);
  }, [isWanted, ownId, otherId, ignored, key]);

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
  const { comparison, problem } = answer?.key === key ? answer : {};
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
          channels={answer?.comparison?.channels ?? []}
          ignored={ignored}
          onChange={(names) => setIgnored({ ...ignoredByRun, [other.id]: names })}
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
