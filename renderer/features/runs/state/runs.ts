// What the Runs workspace shows. It outlasts the screen, so that coming back from a run loses nothing.
import { create } from 'zustand';
import type { SourceId } from '#shared/api/engine.ts';
import type { RunRef, RunsSetup, ScoredRuns, Traced } from '#shared/api/runs.ts';
import { toProblem, type Problem } from '#shared/base/problem.ts';
import { DEFAULT_GROUPING } from '#shared/runs/groups.ts';
import type { Run } from '#shared/runs/run.ts';
import { engine } from '../../../sdk/engine.ts';
import { showMoment } from '../../../sdk/links.ts';
import { query } from '../../../sdk/query.ts';
import { infoOf, patchSource } from '../../../sdk/source.ts';
import { attempt, useStudio } from '../../../sdk/studio.ts';

interface RunsState {
  setup?: RunsSetup;
  /** Why the saved set-up, or the results, could not be had. */
  problem?: Problem;
  /** The last scoring's runs stay until the next has some. */
  scored?: ScoredRuns;
  search: string;
  result: 'all' | 'passed' | 'others';
  sort: { column: string; isDescending: boolean };
  /** Groups go by their labels: the one that the table is narrowed to, and the one that the others are held to. */
  shownGroup?: string;
  baseline?: string;
  /** Runs go by their keys. */
  chosen: ReadonlySet<string>;
  active?: string;
  hovered?: string;
  overlay: { view: 'plot' | 'trails'; signal?: string; trail?: Traced; alignAt?: string };
}

export const useRuns = create<RunsState>(() => ({
  search: '',
  result: 'all',
  sort: { column: 'result', isDescending: false },
  chosen: new Set(),
  overlay: { view: 'plot' },
}));

/** Copies of a recording have runs with the same id. */
export const keyOf = ({ file, id }: Run) => `${id} ${file}`;

export const rescore = () => {
  const { setup } = useRuns.getState();
  if (setup) attempt(engine.scoreRuns(setup));
};

/** The engine reads again only the files that have changed. */
export async function enterRuns(): Promise<void> {
  const saved = await engine.runsSetup().then(
    (setup) => ({ setup, problem: undefined }),
    (error: unknown) => ({ setup: { metrics: [], by: DEFAULT_GROUPING }, problem: toProblem(error) }),
  );
  useRuns.setState(saved);
  rescore();
}

/** Rejects, and changes nothing, if a name or an expression is wrong in itself. */
export async function changeSetup(change: Partial<RunsSetup>): Promise<void> {
  const { setup: before } = useRuns.getState();
  if (!before) return;
  const setup = { ...before, ...change };
  useRuns.setState({ setup });
  await engine.setRunsSetup(setup).catch((error: unknown) => {
    useRuns.setState((now) => (now.setup === setup ? { setup: before } : now));
    throw error;
  });
  if ('by' in change || 'place' in change) useRuns.setState({ shownGroup: undefined, baseline: undefined });
  if (setup.place !== before.place)
    useRuns.setState({ scored: undefined, chosen: new Set(), overlay: { view: 'plot' } });
  if (!('by' in change)) rescore();
}

let fetching = Promise.resolve();

async function fetchPages(): Promise<void> {
  const status = useStudio.getState().engine?.scoring;
  const { scored: before } = useRuns.getState();
  if (!status) return;
  const runs = before?.id === status.id ? [...before.runs] : [];
  for (;;) {
    const page = await engine.scoredRuns(runs.length);
    if (page.id !== status.id) return;
    runs.push(...page.runs);
    if (runs.length < page.total) continue;
    const isUnderWay = status.phase === 'listing' || status.phase === 'scoring';
    if (runs.length > 0 || !isUnderWay) useRuns.setState({ scored: { ...page, runs } });
    return;
  }
}

/** Takes the runs that the engine has scored since the last call. */
export function fetchRuns(): void {
  fetching = fetching
    .then(fetchPages)
    .catch((error: unknown) => useRuns.setState({ problem: toProblem(error) }));
}

export function choose(runs: Run[], isOn: boolean): void {
  const chosen = new Set(useRuns.getState().chosen);
  for (const run of runs) chosen[isOn ? 'add' : 'delete'](keyOf(run));
  useRuns.setState({ chosen });
}

export async function tagRuns(runs: Run[], given: string, isOn: boolean): Promise<void> {
  const [ids, tag] = [new Set(runs.map(({ id }) => id)), given.trim()];
  await engine.tagRuns([...ids], tag, isOn);
  const tagged = (run: Run) => ({
    ...run,
    tags: [...run.tags.filter((each) => each !== tag), ...(isOn ? [tag] : [])].sort(),
  });
  useRuns.setState(({ scored }) => ({
    scored: scored && { ...scored, runs: scored.runs.map((run) => (ids.has(run.id) ? tagged(run) : run)) },
  }));
}

/** A recording of the library may be a world or an agent that is open now. */
async function sourceOf({ file }: Run): Promise<SourceId | undefined> {
  const open = useStudio
    .getState()
    .engine?.sources.find((source) => (source.file ? source.file.path === file : file.endsWith(source.id)));
  // A file that had no end when it was opened may have gained the run since.
  if (open && (!open.file || open.file.isComplete || open.file.phase === 'reading')) return open.id;
  if (open) await engine.remove(open.id);
  return (await engine.openFiles([file]))[0];
}

/** The run is the chosen range, and the action that was last sent is selected. */
export async function openRun(run: Run, atSeconds = run.worst_s): Promise<void> {
  useRuns.setState({ active: keyOf(run) });
  const id = await sourceOf(run);
  if (id === undefined) return;
  const [atNs = 0, fromNs = 0, toNs = 0] = [atSeconds, run.from_s, run.to_s].map((seconds) =>
    Math.round(seconds * 1e9),
  );
  await showMoment(id, { atNs, range: { fromNs, toNs }, session: run.session ?? undefined });
  if (!infoOf(id)) return;
  const [action] = (await query(id, 'actions', { limit: 1 }, atNs)).actions;
  if (action && action.submittedNs >= fromNs)
    patchSource(id, { selectedAction: { id: action.submit.action_id, submittedNs: action.submittedNs } });
}

export const refOf = ({ file, session, episode }: Run): RunRef => ({ file, session, episode });
