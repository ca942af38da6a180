import { FolderOpen, RefreshCw, X } from 'lucide-react';
import { useState } from 'react';
import type { ScoringStatus } from '#shared/api/runs.ts';
import { formatCount } from '#shared/base/format.ts';
import { inFigures } from '#shared/base/limits.ts';
import { desktop } from '../../sdk/carrier.ts';
import { engine } from '../../sdk/engine.ts';
import { attempt } from '../../sdk/studio.ts';
import { IconButton } from '../../ui/Button.tsx';
import { Segmented, TextInput } from '../../ui/inputs.tsx';
import { changeSetup, rescore } from './state/runs.ts';

const KINDS = [
  { value: 'library', label: 'Library' },
  { value: 'elsewhere', label: 'Folder or bucket' },
] as const;

function Progress({
  status: { phase, files, scoredFiles },
  runs,
}: {
  status: ScoringStatus;
  runs: number | undefined;
}) {
  const isUnderWay = phase === 'listing' || phase === 'scoring';
  const words = {
    listing: 'Looking…',
    scoring: `${inFigures(scoredFiles)} of ${formatCount(files, 'file')}`,
    done: runs === undefined ? '' : `${formatCount(runs, 'run')} in ${formatCount(files, 'file')}`,
    stopped: `Stopped after ${inFigures(scoredFiles)} of ${formatCount(files, 'file')}`,
    failed: 'Nothing was scored',
  };
  return (
    <div className="row muted">
      <span
        className={phase === 'stopped' ? 'toned' : undefined}
        data-tone="warn"
        role={isUnderWay ? undefined : 'status'}
      >
        {words[phase]}
      </span>
      {isUnderWay ? (
        <progress className="grow" max={files || 1} value={scoredFiles} aria-label="Files scored" />
      ) : (
        <span className="grow" />
      )}
      <IconButton
        icon={isUnderWay ? X : RefreshCw}
        label={isUnderWay ? 'Stop scoring' : 'Look for new runs'}
        onClick={isUnderWay ? () => attempt(engine.stopScoring()) : rescore}
      />
    </div>
  );
}

/** Where the runs are, and how far their scoring has come. */
export function PlaceForm({
  place,
  status,
  runs,
}: {
  place: string | undefined;
  status: ScoringStatus | undefined;
  runs: number | undefined;
}) {
  const [kind, setKind] = useState<(typeof KINDS)[number]['value']>(
    place === undefined ? 'library' : 'elsewhere',
  );
  const [typed, setTyped] = useState(place ?? '');
  const go = (next: string | undefined) => attempt(changeSetup({ place: next?.trim() || undefined }));
  async function browse() {
    const [folder] = (await desktop?.choosePaths('runs')) ?? [];
    if (folder === undefined) return;
    setTyped(folder);
    go(folder);
  }
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (typed.trim() !== '') go(typed);
      }}
    >
      <h2 className="heading">Runs in</h2>
      <Segmented
        label="Where the runs are"
        options={KINDS}
        value={kind}
        onChange={(next) => {
          setKind(next);
          if (next === 'library' || typed.trim() !== '') go(next === 'library' ? undefined : typed);
        }}
      />
      {kind === 'elsewhere' && (
        <div className="row">
          <TextInput
            className="grow"
            aria-label="Folder or bucket"
            placeholder="~/runs or s3://bucket/prefix"
            title={place}
            value={typed}
            onChange={setTyped}
          />
          {desktop && (
            <IconButton icon={FolderOpen} label="Choose a folder…" onClick={() => attempt(browse())} />
          )}
        </div>
      )}
      {kind === 'elsewhere' && typed.trim() !== place ? (
        <p className="row muted runs-waiting">Press Enter to score it.</p>
      ) : (
        status && <Progress status={status} runs={runs} />
      )}
    </form>
  );
}
