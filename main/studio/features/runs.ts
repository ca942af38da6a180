import type { LibraryView } from '#shared/api/recordings.ts';
import {
  MOST_OVERLAID_RUNS,
  noTrace,
  RunsSetup,
  type RunRef,
  type RunsApi,
  type RunTrace,
  type ScoredRuns,
  type ScoringStatus,
  type Traced,
} from '#shared/api/runs.ts';
import { violations } from '#shared/awp/validation.ts';
import { declined, toProblem } from '#shared/base/problem.ts';
import { isUrl } from '#shared/base/remote-address.ts';
import type { FaultyFile, FileScore, Run } from '#shared/runs/run.ts';
import { RunWorkers } from '../../analysis/runs/run-workers.ts';
import type { ScoredRecording } from '../../analysis/runs/score-runs.ts';
import { withRuns } from '../../library/run-entries.ts';
import { readRunTags, tagRuns } from '../../library/run-tags.ts';
import { readRunsSetup, saveRunsSetup } from '../../library/runs-setup.ts';
import { isPrivateAddress, shownAddress } from '../../system/file-address.ts';
import { resolveTyped } from '../../system/typed-path.ts';
import type { Core } from '../core/feature.ts';

/** An answer is copied on the thread that sends heartbeats, so a window takes the runs a page at a time. */
const PAGE_RUNS = 500;
const LISTED_FAULTS = 200;
const PROGRESS_MS = 200;
const IDLE_MS = 30_000;

const scoring = () => import('../../analysis/runs/score-runs.ts');

interface Found {
  runs: Run[];
  faulty: FaultyFile[];
  units: Map<string, string>;
}

const nothingFound = (): Found => ({ runs: [], faulty: [], units: new Map() });

/** The Runs workspace. Its files are read in threads of their own, and never by the live worker. */
export class Runs {
  readonly #core: Pick<Core, 'home' | 'data' | 'changed'>;
  readonly #library: () => Promise<LibraryView>;
  #status: ScoringStatus | undefined;
  #found = nothingFound();
  /** The last scoring's results, for the files that stay as they are. */
  #known = { terms: '', scores: new Map<string, { stamp: string; score: FileScore }>() };
  readonly #underWay = new Map<'scoring' | 'tracing', AbortController>();
  #lookUps: { workers: RunWorkers; stopping: AbortController; timer: NodeJS.Timeout } | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(core: Pick<Core, 'home' | 'data' | 'changed'>, library: () => Promise<LibraryView>) {
    [this.#core, this.#library] = [core, library];
  }

  get state() {
    return { scoring: this.#status };
  }

  api(): RunsApi {
    const { home } = this.#core;
    return {
      runsSetup: () => readRunsSetup(home),
      async setRunsSetup(setup) {
        const faults = violations(RunsSetup, setup);
        if (faults.length > 0) throw declined('The set-up was not saved', { violations: faults });
        if (setup.place !== undefined && isPrivateAddress(setup.place))
          throw declined('That address has a query or a key in it', {
            advice: 'Name a folder, or s3://BUCKET/PREFIX.',
          });
        (await scoring()).checkScoring(setup);
        await saveRunsSetup(home, setup);
      },
      scoreRuns: (setup) => void this.#score(setup),
      stopScoring: () => this.#underWay.get('scoring')?.abort(),
      scoredRuns: (from) => this.#page(from),
      tagRuns: (ids, tag, isOn) => tagRuns(home, ids, tag, isOn),
      runOffers: (ref) => this.#lookUp().offers(ref),
      inspectInRun: (ref, typing) => this.#lookUp().inspect(ref, typing),
      traceRuns: (refs, traced) => this.#trace(refs, traced),
    };
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#endLookUps();
    for (const work of this.#underWay.values()) work.abort();
  }

  /** It ends the earlier work of its kind. */
  async #withWorkers<Result>(
    kind: 'scoring' | 'tracing',
    work: (workers: RunWorkers, signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const stopping = new AbortController();
    this.#underWay.get(kind)?.abort();
    this.#underWay.set(kind, stopping);
    const workers = new RunWorkers({ entry: this.#core.data.entry, isBackground: true }, stopping.signal);
    return workers.closeAfter(work(workers, stopping.signal));
  }

  async #filesIn(place: string | undefined, signal: AbortSignal): Promise<ScoredRecording[]> {
    const { findRecordings } = await import('../../sources/file/find-recordings.ts');
    if (place !== undefined)
      return withRuns(await findRecordings([isUrl(place) ? place : resolveTyped(place)], signal));
    const entries = new Map((await this.#library()).entries.map((entry) => [entry.path, entry]));
    return withRuns(await findRecordings([...entries.keys()], signal), entries);
  }

  async #score({ place, metrics, success }: RunsSetup): Promise<void> {
    const found = (this.#found = nothingFound());
    let status: ScoringStatus = {
      id: (this.#status?.id ?? 0) + 1,
      phase: 'listing',
      files: 0,
      scoredFiles: 0,
    };
    const tell = (change: Partial<ScoringStatus>) => {
      status = { ...status, ...change };
      if (this.#found !== found) return;
      this.#status = status;
      if (change.phase) this.#core.changed();
      else this.#timer ??= setTimeout(() => this.#tellProgress(), PROGRESS_MS);
    };
    tell({ phase: 'listing' });
    const terms = JSON.stringify([place, metrics, success]);
    if (this.#known.terms !== terms) this.#known = { terms, scores: new Map() };
    const { scores } = this.#known;
    const take = ({ address, stamp, isGrowing }: ScoredRecording, score: FileScore) => {
      // A file that could not be had may be there the next time.
      if (stamp !== undefined && !isGrowing && score.runs.length > 0) scores.set(address, { stamp, score });
      for (const run of score.runs) found.runs.push(run);
      // The library also records worlds that were only looked at.
      if (score.fault !== undefined && !(score.isEmpty && place === undefined))
        found.faulty.push({ file: shownAddress(address), problem: score.fault });
      for (const [name, unit] of score.units) found.units.set(name, unit);
      tell({ scoredFiles: status.scoredFiles + 1 });
    };
    await this.#withWorkers('scoring', async (workers, signal) => {
      try {
        const [{ checkScoring, scoreFiles }, files] = await Promise.all([
          scoring(),
          this.#filesIn(place, signal),
        ]);
        checkScoring({ metrics, success });
        tell({ phase: 'scoring', files: files.length });
        const unread = files.filter((file) => {
          const known = scores.get(file.address);
          if (known && known.stamp === file.stamp) take(file, known.score);
          return !known || known.stamp !== file.stamp;
        });
        await scoreFiles(workers, unread, { metrics, success }, take);
        tell({ phase: 'done' });
      } catch (error) {
        tell(signal.aborted ? { phase: 'stopped' } : { phase: 'failed', problem: toProblem(error) });
      }
    });
  }

  #tellProgress(): void {
    this.#timer = undefined;
    this.#core.changed();
  }

  async #page(from: number): Promise<ScoredRuns> {
    const tags = await readRunTags(this.#core.home);
    const { runs, faulty, units } = this.#found;
    return {
      id: this.#status?.id ?? 0,
      runs: runs.slice(from, from + PAGE_RUNS).map((run) => ({ ...run, tags: tags.get(run.id) ?? [] })),
      total: runs.length,
      faulty: faulty.slice(0, LISTED_FAULTS),
      faultyCount: faulty.length,
      units: [...units],
    };
  }

  /** It holds one run open, for as long as names are being completed from it. */
  #lookUp(): RunWorkers['first'] {
    clearTimeout(this.#lookUps?.timer);
    const stopping = this.#lookUps?.stopping ?? new AbortController();
    const workers =
      this.#lookUps?.workers ?? new RunWorkers({ entry: this.#core.data.entry }, stopping.signal);
    this.#lookUps = { workers, stopping, timer: setTimeout(() => this.#endLookUps(), IDLE_MS) };
    return workers.first;
  }

  #endLookUps(): void {
    clearTimeout(this.#lookUps?.timer);
    this.#lookUps?.stopping.abort();
    this.#lookUps = undefined;
  }

  #trace(refs: RunRef[], traced: Traced): Promise<RunTrace[]> {
    if (refs.length > MOST_OVERLAID_RUNS) throw declined(`At most ${MOST_OVERLAID_RUNS} runs are overlaid`);
    return this.#withWorkers('tracing', async (workers) => {
      const traces = new Map<RunRef, RunTrace | undefined>();
      const inFile = (file: string) => refs.filter((ref) => ref.file === file);
      await workers.each(
        [...new Set(refs.map(({ file }) => file))],
        async (service, file) => {
          const found = await service.trace(file, inFile(file), traced);
          inFile(file).forEach((ref, at) => traces.set(ref, found[at]));
        },
        (file, error) => inFile(file).forEach((ref) => traces.set(ref, noTrace(toProblem(error)))),
      );
      return refs.map((ref) => traces.get(ref) ?? noTrace(undefined));
    });
  }
}
