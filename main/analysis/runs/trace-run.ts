// A signal, or the path of a frame, through one run.
import type { RunOffers, RunTrace, Traced } from '#shared/api/runs.ts';
import { numberPaths } from '#shared/base/number-paths.ts';
import { declined } from '#shared/base/problem.ts';
import { findPositions } from '#shared/codecs/positions.ts';
import { hasKind } from '#shared/codecs/registry.ts';
import { examplesOf } from '#shared/expressions/names.ts';
import { spellPath } from '#shared/expressions/spelling.ts';
import { channelTopic } from '#shared/model/topics.ts';
import { upOfFrame } from '#shared/model/up-axis.ts';
import { channelRange } from '../queries/episodes.ts';
import { viewFrame } from '../queries/frames.ts';
import { Transforms } from '../queries/transforms.ts';
import { startPlotNs, type FileRun } from './file-runs.ts';
import { runEvaluator } from './run-evaluator.ts';
import { paced, type Pace } from '../../system/time-slice.ts';

/** A run is cut into this many stretches, and each keeps only its extremes. */
const STRETCHES = 800;
const MOST_ELEMENTS = 8;
const MOST_OFFERS = 200;
const MOST_ACTION_TYPES = 64;

interface Point {
  plotNs: number;
  timeNs: number;
  values: number[];
}

/** Keeps the first point, the last, and those with the extremes of each element in each stretch, so that a spike survives. */
function thinner(count: number) {
  const size = Math.ceil(count / STRETCHES);
  const kept = new Set<Point>();
  let [extremes, seen] = [[] as Point[], 0];
  let last: Point | undefined;
  const flush = () => {
    for (const point of extremes.sort((a, b) => a.timeNs - b.timeNs)) kept.add(point);
    extremes = [];
  };
  return {
    add(point: Point): void {
      if (!last) kept.add(point);
      point.values.forEach((value, at) => {
        // Anything takes the place of a gap.
        if (!((extremes[2 * at]?.values[at] ?? NaN) <= value) && !(extremes[2 * at] && Number.isNaN(value)))
          extremes[2 * at] = point;
        if (
          !((extremes[2 * at + 1]?.values[at] ?? NaN) >= value) &&
          !(extremes[2 * at + 1] && Number.isNaN(value))
        )
          extremes[2 * at + 1] = point;
      });
      last = point;
      if (++seen % size === 0) flush();
    },
    finish(): Point[] {
      flush();
      return [...(last ? kept.add(last) : kept)];
    },
  };
}

async function pointsOfExpression(run: FileRun, expression: string, pace: Pace) {
  const sampled = await paced(runEvaluator(run).sampled(expression, run.episode), pace);
  const { type, elements, unit } = sampled;
  if (type === 'text')
    throw declined('Text cannot be drawn', { advice: 'Compare it with something, as in phase == "idle".' });
  if (elements && elements.length > MOST_ELEMENTS)
    throw declined(`This has ${elements.length} elements, and at most ${MOST_ELEMENTS} are drawn`, {
      advice: 'Take one of them, as with [0], or their length, with norm(…).',
    });
  const series = sampled.series();
  const thinned = thinner(series.end - series.start);
  for (const rows of series.read()) {
    for (let row = 0; rows && row < rows.count; row++)
      thinned.add({
        plotNs: rows.plotNs[row] ?? NaN,
        timeNs: rows.timeNs[row] ?? NaN,
        values: rows.columns.map((column) => column[row] ?? NaN),
      });
    if (pace.isDue()) await pace.rest();
  }
  return { points: thinned.finish(), elements, unit };
}

/** Every frame of a run's tree, with its parent. */
async function parentsOf({ session, episode: { toNs } }: FileRun, transforms: Transforms, pace: Pace) {
  let answer = transforms.query({}, toNs);
  for (; !answer.isComplete; answer = transforms.query({}, toNs)) await pace.rest();
  const declared = session?.factsAt(toNs)?.frameTree?.frames ?? [];
  return new Map([
    ...declared.map(({ id, parent }) => [id, parent] as const),
    ...answer.transforms.map(({ frame, parent }) => [frame, parent] as const),
  ]);
}

function rootOf(parents: Map<string, string | null>, frame: string): string {
  const passed = new Set([frame]);
  for (const each of passed) passed.add(parents.get(each) ?? each);
  return [...passed].at(-1) ?? frame;
}

async function pointsOfFrame(run: FileRun, frame: string, pace: Pace) {
  const [{ source, episode }, transforms] = [run, new Transforms(run.source)];
  const parents = await parentsOf(run, transforms, pace);
  if (!parents.has(frame)) throw declined(`The run has no frame “${frame}”`);
  const place = transforms.placer(rootOf(parents, frame), episode.toNs);
  const [busiest] = source.store.channels
    .filter(({ channel }) => hasKind(source.fold.channelAt(channel, episode.toNs), 'transforms'))
    .sort((a, b) => b.track.length - a.track.length);
  const track = busiest && source.store.track(channelTopic(busiest.channel));
  if (!track) throw declined('The run has no transforms');
  const { fromNs, toNs } = channelRange(episode, busiest.channel);
  const [first, end] = [track.countUpTo(fromNs - 1), track.countUpTo(toNs)];
  const count = Math.min(end - first, STRETCHES);
  const points: Point[] = [];
  for (let step = 0; step < count; step++) {
    const view = viewFrame(
      source,
      busiest.channel,
      track.at(first + Math.round((step * (end - first - 1)) / (count - 1 || 1))),
    );
    const values = view && place([0, 0, 0], frame, view);
    if (values) points.push({ plotNs: view.plotNs, timeNs: view.timeNs, values });
    if (pace.isDue()) await pace.rest();
  }
  return { points, elements: ['x', 'y', 'z'], unit: 'm' };
}

export async function traceRun(run: FileRun, traced: Traced, pace: Pace): Promise<RunTrace> {
  const { source, episode } = run;
  const { points, elements, unit } = await (traced.frame === undefined
    ? pointsOfExpression(run, traced.expression, pace)
    : pointsOfFrame(run, traced.frame, pace));
  const zeroNs = startPlotNs(run);
  const actions = new Map<string, number>();
  for (const { submit, steps } of source.fold.actions.submittedDuring(episode.fromNs, episode.toNs)) {
    if (!actions.has(submit.type) && actions.size < MOST_ACTION_TYPES)
      actions.set(submit.type, Math.max(0, (steps[0]?.plotNs ?? zeroNs) - zeroNs) / 1e9);
    if (pace.isDue()) await pace.rest();
  }
  return {
    seconds: Float64Array.from(points, ({ plotNs }) => (plotNs - zeroNs) / 1e9),
    timesNs: Float64Array.from(points, ({ timeNs }) => timeNs),
    columns: Array.from({ length: elements?.length ?? 1 }, (_, at) =>
      Float64Array.from(points, ({ values }) => values[at] ?? NaN),
    ),
    ...{ elements, unit, actions: [...actions] },
  };
}

export async function runOffers(run: FileRun, pace: Pace): Promise<RunOffers> {
  const { feed } = runEvaluator(run);
  const [signals, positions] = [new Set<string>(), new Set<string>()];
  let named: string | undefined;
  for (const id of feed.channelIds) {
    const [channel, declared] = [feed.channel(id), run.source.fold.channelAt(id, run.episode.toNs)];
    if (
      !channel ||
      !hasKind(declared, 'values') ||
      hasKind(declared, 'transforms') ||
      hasKind(declared, 'scene')
    )
      continue;
    for (const payload of examplesOf(channel)) {
      for (const keys of numberPaths(payload)) signals.add(spellPath(id, keys));
      for (const { keys, frame } of findPositions(payload).positions.filter(({ isPlace }) => isPlace)) {
        positions.add(spellPath(id, keys));
        named ??= frame;
      }
    }
  }
  const parents = await parentsOf(run, new Transforms(run.source), pace);
  const frames = [...parents].flatMap(([frame, parent]) => (parent === null ? [] : frame));
  const root = named ?? frames[0];
  return {
    signals: [...signals].slice(0, MOST_OFFERS),
    positions: [...positions].slice(0, MOST_OFFERS),
    frames: frames.slice(0, MOST_OFFERS),
    up: root === undefined ? undefined : upOfFrame(rootOf(parents, root)),
  };
}
