// An episode as rows: for each frame the state, the action, the pictures and their ages.
import type { Features } from '#shared/api/episodes.ts';
import { staleAfterMs } from '#shared/awp/manifest.ts';
import { formatTime } from '#shared/base/format.ts';
import { inFigures } from '#shared/base/limits.ts';
import { declined } from '#shared/base/problem.ts';
import { isPicture, roleOf } from '#shared/codecs/registry.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { Sampled } from '#shared/expressions/evaluator.ts';
import { ACTIONS_PREFIX, channelTopic } from '#shared/model/topics.ts';
import { paced, type Pace } from '../system/time-slice.ts';
import { cameraOf, type Camera } from './camera.ts';
import { FrameGrid, LeftOut, type Stamp, type Stream } from './frame-grid.ts';
import { proposeFeatures } from './propose-features.ts';
import type { ActionSample, RunInputs } from './run-inputs.ts';

const MOST_VALUES = 2 ** 25;
/** How far before an episode an expression with a memory, such as a rate, begins. */
const LEAD_NS = 10e9;

/** A column for each name, with a value for each frame. */
interface Matrix {
  names: string[];
  columns: Float32Array[];
}

export interface EpisodeTable {
  length: number;
  state: Matrix;
  action: Matrix;
  /** In seconds, for each channel that is observed. */
  ages: Matrix;
  cameras: (Camera & { picks: Stamp[] })[];
  /** Where each frame lies in the source. */
  timesNs: number[];
  isDriven: boolean[];
  /** Counts of frames. */
  stale: number;
  clamped: number;
}

interface Part {
  expression: string;
  sampled: Sampled;
}

/** From the channel's last sample before the episode, if the run has one. */
function reachOf({ evaluator }: RunInputs, id: string, { fromNs, toNs }: TimeRange) {
  const channel = evaluator.feed.channel(id);
  if (!channel) throw new LeftOut(`“${id}” has nothing in it`);
  const [from, to] = [channel.latestAt(fromNs), channel.countUpTo(toNs)];
  const [first] = channel.read(from, from + 1, false);
  return { channel, from, to, range: { fromNs: first?.timeNs ?? fromNs, toNs } };
}

async function stampsOf(inputs: RunInputs, id: string, episode: TimeRange, pace: Pace): Promise<Stamp[]> {
  const { channel, from, to } = reachOf(inputs, id, episode);
  const samples: Iterable<ActionSample> = channel.read(from, to, false);
  const stamps: Stamp[] = [];
  let index = from;
  for (const { timeNs, plotNs, end, isClamped } of samples) {
    if (!Number.isNaN(plotNs)) stamps.push({ index, timeNs, plotNs, end, isClamped });
    if (++index % 1024 === 0 && pace.isDue()) await pace.rest();
  }
  return stamps;
}

async function columnsOf({ expression, sampled }: Part, picks: Stamp[], toNs: number, pace: Pace) {
  const columns = (sampled.elements ?? ['']).map(() => new Float32Array(picks.length).fill(NaN));
  const fromNs = (picks[0]?.timeNs ?? 0) - (sampled.memoryNs > 0 ? LEAD_NS : 0);
  let frame = 0;
  for (const rows of sampled.series({ fromNs, toNs }).read()) {
    for (let row = 0; rows && row < rows.count; row++)
      for (; (picks[frame]?.index ?? Infinity) <= (rows.indexes[row] ?? NaN); frame++)
        for (const [at, column] of columns.entries()) column[frame] = rows.columns[at]?.[row] ?? NaN;
    if (pace.isDue()) await pace.rest();
  }
  for (const column of columns) {
    const gap = picks[column.findIndex((value) => !Number.isFinite(value))];
    if (gap) throw new LeftOut(`${expression} has no value at ${formatTime(gap.timeNs)}`);
  }
  return columns;
}

const namesOf = ({ expression, sampled: { elements } }: Part) =>
  elements?.map((name) => expression + (/^\d+$/.test(name) ? `[${name}]` : `.${name}`)) ?? [expression];

async function partsOf({ evaluator }: RunInputs, expressions: string[], episode: TimeRange, pace: Pace) {
  const parts: Part[] = [];
  for (const expression of expressions) {
    const sampled = await paced(evaluator.sampled(expression, episode), pace);
    if (sampled.type === 'text')
      throw declined(`${expression} is text, and a dataset holds numbers`, {
        advice: 'Compare it with something, as in phase == "idle".',
      });
    parts.push({ expression, sampled });
  }
  return parts;
}

function colourChannel(inputs: RunInputs, id: string) {
  const { run } = inputs;
  const channel = run.source.fold.channelAt(id, run.episode.toNs);
  if (channel && isPicture(channel) && roleOf(channel) === 'color') return channel;
  const { cameras } = proposeFeatures(inputs).offered;
  throw declined(`There is no colour camera “${id}”`, {
    detail: cameras.length > 0 ? `There are: ${cameras.join(', ')}.` : 'None was recorded.',
  });
}

/** The world tells only which stretch of setpoints had any clamped, so this is the most that can have been. */
function countClamped({ run: { source } }: RunInputs, channel: string, picks: Stamp[]): number {
  const [{ actions }, track] = [source.fold, source.store.track(channelTopic(channel))];
  if (!track) return picks.filter(({ isClamped }) => isClamped).length;
  return picks.filter(({ index, timeNs }) => {
    const record = track.at(index);
    const seq = record?.kind === 'frame' ? record.frame.seq : Infinity;
    return actions.openAt(timeNs).some(({ submittedNs }) => actions.wasClampedAround(submittedNs, seq));
  }).length;
}

/** Throws `LeftOut` if the episode is at fault, and otherwise a problem if the features are. */
export async function episodeTable(
  inputs: RunInputs,
  episode: TimeRange,
  features: Features,
  { fps, maxGapS }: { fps: number; maxGapS: number },
  pace: Pace,
): Promise<EpisodeTable> {
  const { run } = inputs;
  if (features.action.length === 0) throw new LeftOut('it has no setpoint, and no action with numbers');
  const state = await partsOf(inputs, features.state, episode, pace);
  const action = await partsOf(inputs, features.action, episode, pace);
  const cameras: Camera[] = [];
  for (const id of features.cameras)
    cameras.push(await cameraOf(run, colourChannel(inputs, id), reachOf(inputs, id, episode).range, pace));

  const streams = new Map<string, Stream>();
  for (const part of [...state, ...action]) {
    const { channel } = part.sampled;
    const isGrip = inputs.grips.some((type) => ACTIONS_PREFIX + type === channel);
    const role = isGrip ? 'held' : state.includes(part) ? 'observation' : 'command';
    if (!streams.has(channel))
      streams.set(channel, { channel, role, stamps: await stampsOf(inputs, channel, episode, pace) });
  }
  for (const { channel, stamps } of cameras)
    streams.set(channel.id, { channel: channel.id, role: 'observation', stamps });
  const grid = new FrameGrid(run, episode, [...streams.values()], fps);
  grid.requireNoHole(maxGapS * 1e9);
  if (grid.length * [...state, ...action].flatMap(namesOf).length > MOST_VALUES)
    throw new LeftOut(`it has more than ${inFigures(MOST_VALUES)} values`);

  const picks = new Map([...streams].map(([channel, stream]) => [channel, grid.pick(stream)]));
  const picksOf = (channel: string) => picks.get(channel) ?? [];
  async function matrixOf(parts: Part[]): Promise<Matrix> {
    const columns: Float32Array[][] = [];
    for (const part of parts)
      columns.push(await columnsOf(part, picksOf(part.sampled.channel), episode.toNs, pace));
    return { names: parts.flatMap(namesOf), columns: columns.flat() };
  }
  const channelsAs = (wanted: Stream['role']) =>
    [...streams.values()].filter(({ role }) => role === wanted).map(({ channel }) => channel);
  const observed = channelsAs('observation');
  const ages = observed.map((id) =>
    Float32Array.from(picksOf(id), (stamp, at) => grid.ageNs(at, stamp) / 1e9),
  );
  const limitsS = observed.map((id) => {
    const channel = run.source.fold.channelAt(id, episode.toNs);
    const grant = run.session?.factsAt(episode.toNs)?.channels.find((each) => each.channel === id);
    return channel && grant ? staleAfterMs(channel, grant.rate_hz) / 1e3 : Infinity;
  });
  const timesNs = grid.sourceTimes([...picks.values()]);
  const [command = ''] = channelsAs('command');
  return {
    length: grid.length,
    state: await matrixOf(state),
    action: await matrixOf(action),
    ages: { names: observed, columns: ages },
    cameras: cameras.map((camera) => ({ ...camera, picks: picksOf(camera.channel.id) })),
    timesNs,
    // The frame after a disarm still holds the person's last command.
    isDriven: timesNs.map((timeNs, at) =>
      [timeNs, picksOf(command)[at]?.timeNs ?? timeNs].some((eachNs) =>
        run.source.fold.operator.isDrivenAt(eachNs),
      ),
    ),
    stale: timesNs.filter((_, at) => ages.some((each, row) => (each[at] ?? 0) > (limitsS[row] ?? 0))).length,
    clamped: countClamped(inputs, command, picksOf(command)),
  };
}
