// Episodes as a LeRobot dataset, for the command, the episode list and the Runs table alike.
import {
  DEFAULT_MAX_GAP_S,
  MOST_FPS,
  type DatasetProposal,
  type DatasetTerms,
  type Features,
} from '#shared/api/episodes.ts';
import { formatCount } from '#shared/base/format.ts';
import { declined, ProblemError } from '#shared/base/problem.ts';
import { asPercent } from '#shared/episodes/episode.ts';
import { SilentChannelError } from '#shared/expressions/error.ts';
import { parseExpression } from '#shared/expressions/parse.ts';
import { pacer, type Pace } from '../system/time-slice.ts';
import { writeFolder } from './dataset-folder.ts';
import {
  chooseEpisodes,
  visitEpisodes,
  type Choice,
  type DatasetSource,
  type Visit,
} from './dataset-sources.ts';
import { episodeTable, type EpisodeTable } from './episode-table.ts';
import { LeftOut } from './frame-grid.ts';
import type { FeatureTable } from './lerobot-format.ts';
import { featuresOf, LerobotWriter } from './lerobot-writer.ts';
import { proposeFeatures } from './propose-features.ts';
import { RunInputs } from './run-inputs.ts';

const KINDS = ['state', 'action', 'cameras'] as const;

export interface DatasetJob {
  home: string;
  signal: AbortSignal;
  onProgress: (share: number) => void;
}

function checkTerms({ fps = 1, maxGapS = 1, state = [], action, success }: DatasetTerms): void {
  if (!Number.isInteger(fps) || fps < 1 || fps > MOST_FPS)
    throw declined(`Frames a second are a whole number from 1 to ${MOST_FPS}`);
  if (!(maxGapS > 0)) throw declined('The longest hole has to be more than 0 s');
  if (action?.length === 0) throw declined('A dataset needs an action');
  for (const expression of [state, action ?? [], success ?? []].flat()) parseExpression(expression);
}

/** How one episode's features differ from another's, if they do. */
function differenceOf(own: FeatureTable, first: FeatureTable): string | undefined {
  for (const key of Object.keys({ ...first, ...own })) {
    const [shape, firstShape] = [own, first].map((features) => features[key]?.shape.join('×') ?? 'none');
    if (shape !== firstShape) return `${key} has the shape ${shape}, against ${firstShape}.`;
    const at = own[key]?.names?.findIndex((name, index) => name !== first[key]?.names?.[index]) ?? -1;
    if (at >= 0) return `${key} has ${own[key]?.names?.[at]} in the place of ${first[key]?.names?.[at]}.`;
  }
  return undefined;
}

/** The first episode that goes in settles what the dataset holds. */
class DatasetExport {
  readonly notes = new Set<string>();
  settled: { writer: LerobotWriter; features: Features; fps: number; title: string } | undefined;
  readonly #folder: string;
  readonly #terms: DatasetTerms;
  readonly #signal: AbortSignal;
  readonly #pace: Pace;

  constructor(folder: string, terms: DatasetTerms, signal: AbortSignal, pace: Pace) {
    [this.#folder, this.#terms, this.#signal, this.#pace] = [folder, terms, signal, pace];
  }

  async add({ run, episode }: Visit, choice: Choice, onProgress: (share: number) => void): Promise<void> {
    const [inputs, terms, { title }] = [RunInputs.of(run), this.#terms, choice];
    const proposal = proposeFeatures(inputs);
    const [features, fps] = [
      this.#featuresFor(proposal, title),
      this.settled?.fps ?? terms.fps ?? proposal.fps,
    ];
    const { maxGapS = DEFAULT_MAX_GAP_S } = terms;
    const table = await episodeTable(inputs, episode, features, { fps, maxGapS }, this.#pace).catch(
      (error: unknown) => this.#leaveOut(title, error),
    );
    if (!table) return;
    const shapes = this.#shapesOf(table, fps, title);
    const world = inputs.manifest?.world.name;
    this.settled ??= {
      writer: new LerobotWriter(this.#folder, { fps, robot: world, features: shapes }, this.#signal),
      ...{ features, fps, title },
    };
    const task = episode.task ?? (terms.task?.trim() || undefined);
    if (task === undefined) this.notes.add('Episodes that have no task got the name of their world as one.');
    if (table.stale > 0)
      this.notes.add(
        `${title} has a stale observation in ${asPercent(table.stale / table.length)} of its frames.`,
      );
    const labels = { recording: choice.source.name, name: episode.name, outcome: choice.outcome };
    await this.settled.writer.add(
      table,
      { ...labels, task: task ?? world ?? 'unknown' },
      this.#pace,
      onProgress,
    );
  }

  #featuresFor({ proposed }: DatasetProposal, title: string): Features {
    const features = { ...(this.settled?.features ?? proposed) };
    for (const kind of KINDS) {
      const extra = proposed[kind].find((each) => !features[kind].includes(each));
      const given = this.#terms[kind];
      if (given) features[kind] = [...new Set(given)];
      else if (extra !== undefined) throw this.#refusal(title, `Only the first of these has ${extra}.`);
    }
    return features;
  }

  #shapesOf(table: EpisodeTable, fps: number, title: string): FeatureTable {
    for (const { channel, forms } of table.cameras)
      if (forms.size > 1)
        throw declined(`The pictures of “${channel.id}” change their size in ${title}`, {
          detail: `They are ${[...forms.keys()].slice(0, 2).join(' and ')}. Nothing was written.`,
        });
    const shapes = featuresOf(table, fps);
    const difference = this.settled && differenceOf(shapes, this.settled.writer.features);
    if (difference !== undefined) throw this.#refusal(title, difference);
    return shapes;
  }

  #leaveOut(title: string, error: unknown): undefined {
    if (error instanceof LeftOut || error instanceof SilentChannelError)
      this.notes.add(`Left out ${title}: ${error.message}.`);
    else
      throw this.settled && error instanceof ProblemError ? this.#refusal(title, `${error.message}.`) : error;
    return undefined;
  }

  #refusal(title: string, difference: string) {
    return declined(`${title} differs in shape from ${this.settled?.title}`, {
      detail: `${difference} Nothing was written.`,
      advice: 'Export them apart, or choose a state, an action and cameras that both have.',
    });
  }
}

/** Returns notes on what was left out, of which the last says what was written. */
export async function exportDataset(
  sources: DatasetSource[],
  terms: DatasetTerms,
  { home, signal, onProgress }: DatasetJob,
): Promise<string[]> {
  checkTerms(terms);
  const pace = pacer(signal);
  let notes: string[] = [];
  async function write(folder: string): Promise<void> {
    const { chosen, notes: passedOver } = await chooseEpisodes(sources, terms, { home, signal, pace });
    const dataset = new DatasetExport(folder, terms, signal, pace);
    const totalNs = [...chosen.values()].reduce((sum, { lengthNs }) => sum + lengthNs, 1);
    let [doneNs, toldShare] = [0, 0];
    const tell = (timeNs: number) => {
      if (timeNs / totalNs > toldShare + 0.005) onProgress((toldShare = timeNs / totalNs));
    };
    try {
      for (const source of new Set([...chosen.values()].map((choice) => choice.source)))
        await visitEpisodes(source, home, signal, async (visit) => {
          const choice = chosen.get(visit.key);
          if (choice?.source !== source) return false;
          await dataset.add(visit, choice, (share) => tell(doneNs + share * choice.lengthNs));
          tell((doneNs += choice.lengthNs));
          return false;
        });
      notes = [...passedOver, ...dataset.notes];
      if (!dataset.settled) throw noEpisode(notes, chosen.size === 0 && notes.length > 0 && !terms.takesAll);
      const { writer, fps } = dataset.settled;
      await writer.finish();
      signal.throwIfAborted();
      notes.push(
        `Wrote ${formatCount(writer.episodes, 'episode')}: ${formatCount(writer.frames, 'frame')} at ${fps} a second.`,
      );
    } finally {
      await dataset.settled?.writer.abandon();
    }
  }
  await writeFolder(home, terms.path, terms.mayReplace ?? false, write).catch((error: unknown) => {
    throw signal.aborted ? declined('The export was cancelled', { detail: 'Nothing was written.' }) : error;
  });
  return notes;
}

const noEpisode = (notes: string[], mayTakeMore: boolean) =>
  declined('There is no episode to put in the dataset', {
    detail: notes.slice(0, 20).join(' ') || 'No episode was marked, and no action reached a world.',
    ...(mayTakeMore && {
      advice: 'Label episodes as successes, or take the others too.',
      commandAdvice:
        'Label episodes in the studio, judge them with --success EXPR, or take them all with --all.',
    }),
  });

/** From the first episode that has an action, or else the first. */
export async function proposeDataset(sources: DatasetSource[], home: string, signal: AbortSignal) {
  let proposal: DatasetProposal | undefined;
  const isFound = () => Boolean(proposal?.proposed.action.length);
  for (const source of sources) {
    await visitEpisodes(source, home, signal, ({ run }) => {
      proposal = proposeFeatures(RunInputs.of(run));
      return Promise.resolve(isFound());
    });
    if (isFound()) break;
  }
  return proposal;
}
