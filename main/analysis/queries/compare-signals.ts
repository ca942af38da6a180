// Compares what was commanded and what was measured while an action ran, in two runs.
import { findActionType } from '#shared/awp/manifest.ts';
import { driverChannel } from '#shared/awp/shadow-extension.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { formatDuration, formatNumber } from '#shared/base/format.ts';
import { valueAt } from '#shared/base/json.ts';
import { numberPaths } from '#shared/base/number-paths.ts';
import { roleOf } from '#shared/codecs/registry.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import { Evaluator } from '#shared/expressions/evaluator.ts';
import type { ChannelFeed, Feed, Work } from '#shared/expressions/feed.ts';
import { spellPath } from '#shared/expressions/spelling.ts';
import type { Difference } from '#shared/model/comparison.ts';
import type { Source } from '../../recording/source.ts';
import { furthestApart, type Curve, type Point } from './curve-distance.ts';
import { feedOf } from './feed.ts';

/** In streaming, two runs that do the same may still be this far out of step, and more if one took longer. */
const SLACK_NS = { least: 100 * NS_PER_MS, most: 600 * NS_PER_MS };
const SAMPLES_PER_PAUSE = 64;
const MOST_ELEMENTS = 512;

/** When an action ran, in records and on the plot axis. */
export interface Stretch extends TimeRange {
  plotFromNs: number;
  plotToNs: number;
}

/** Something that both runs have samples of. */
interface Subject {
  kind: 'setpoint' | 'signal';
  /** What to show of it. */
  channel: string;
  expression?: string;
  names: string[];
  vectors: string[];
  /** In A and in B. Their `atNs` is still on the plot axis. */
  points: [PointsIn, PointsIn];
}
type PointsIn = (range: TimeRange) => Iterable<Point | undefined>;

export interface SignalTerms {
  /** Without one, streaming curves need only be alike. */
  tolerance: number | undefined;
  defaultTolerance: number;
  isLockstep: boolean;
  /** Whether what the world measured is compared, which its frames may already be. */
  withMeasurements: boolean;
  /** Set if A is the recorded agent within the shadow run B. */
  isAgainstDriver: boolean;
  expressions: string[];
  ignoredChannels: string[];
}

function pointsOf(channel: ChannelFeed, paths: string[][]): PointsIn {
  return function* ({ fromNs, toNs }) {
    let count = 0;
    const from = Math.max(channel.firstIndex, channel.countUpTo(fromNs - 1));
    for (const { timeNs, plotNs, json } of channel.read(from, channel.countUpTo(toNs), true)) {
      const values = paths
        .map((keys) => valueAt(json, keys))
        .map((value) => (typeof value === 'number' ? value : NaN));
      if (json !== undefined) yield { timeNs, atNs: plotNs, values };
      if (++count % SAMPLES_PER_PAUSE === 0) yield;
    }
  };
}

/** Nothing where either run has no numbers on it. */
function channelSubject(
  kind: Subject['kind'],
  channel: string,
  feeds: (ChannelFeed | undefined)[],
): Subject | undefined {
  const [inA, inB] = feeds;
  if (!inA || !inB) return undefined;
  const found = [inA, inB].map((feed) =>
    [feed.firstIndex, feed.length - 1].flatMap((at) =>
      numberPaths([...feed.read(at, at + 1, true)][0]?.json),
    ),
  );
  if (found.some((each) => each.length === 0)) return undefined;
  const named = [...new Map(found.flat().map((keys) => [spellPath(channel, keys), keys]))].slice(
    0,
    MOST_ELEMENTS,
  );
  const [names, paths] = [named.map(([name]) => name), named.map(([, keys]) => keys)];
  const vectors = names.map((name) => name.replace(/\[\d+\]$|\.[wxyz]$/, ''));
  return { kind, channel, names, vectors, points: [pointsOf(inA, paths), pointsOf(inB, paths)] };
}

function* expressionSubject(text: string, feeds: [Feed, Feed]): Work<Subject> {
  const [a, b] = [yield* new Evaluator(feeds[0]).sampled(text), yield* new Evaluator(feeds[1]).sampled(text)];
  const pointsIn = (sampled: typeof a): PointsIn =>
    function* ({ fromNs, toNs }) {
      const samples = sampled.series({ fromNs: Math.max(0, fromNs - sampled.memoryNs), toNs });
      for (const rows of samples.read(Math.max(samples.start, samples.channel.countUpTo(fromNs - 1)))) {
        for (let row = 0; rows && row < rows.count; row++) {
          const values = rows.columns.map((column) => column[row] ?? NaN);
          yield { timeNs: rows.timeNs[row] ?? 0, atNs: rows.plotNs[row] ?? 0, values };
        }
        yield;
      }
    };
  const names = a.elements?.map((_, at) => `(${text})[${at}]`) ?? [text];
  return {
    kind: 'signal',
    channel: a.channel,
    expression: text,
    names,
    vectors: names.map(() => text),
    points: [pointsIn(a), pointsIn(b)],
  };
}

function curveOf(
  pointsIn: PointsIn,
  { fromNs, toNs, plotFromNs, plotToNs }: Stretch,
  marginNs: number,
): Curve {
  return {
    lengthNs: plotToNs - plotFromNs,
    *points() {
      for (const point of pointsIn({ fromNs: fromNs - marginNs, toNs: toNs + marginNs }))
        yield point && { ...point, atNs: point.atNs - plotFromNs };
    },
  };
}

/** As few figures as tell two numbers apart. */
const formatPair = (values: number[]) =>
  new Set(values.map(formatNumber)).size > 1 ? values.map(formatNumber) : values.map(String);

export class SignalComparer {
  /** What could not be compared. */
  readonly notes = new Set<string>();
  /** The channels and expressions that have been compared, each with in how many actions, and in how many of those it differs. */
  readonly tallies = new Map<string, { compared: number; differing: number }>();
  readonly #sources: [Source, Source];
  readonly #feeds: [Feed, Feed];
  readonly #terms: SignalTerms;
  readonly #signals: Subject[] = [];
  readonly #setpoints = new Map<string, Subject | undefined>();

  constructor(a: Source, b: Source, terms: SignalTerms) {
    [this.#sources, this.#feeds, this.#terms] = [[a, b], [feedOf(a), feedOf(b)], terms];
  }

  /** Call it first. It throws for an expression that does not fit either run. */
  *prepare(): Work<void> {
    const { withMeasurements, ignoredChannels, expressions } = this.#terms;
    const declared = this.#sources[0].fold.manifests.at()?.manifest.observation_channels ?? [];
    for (const channel of withMeasurements ? declared : []) {
      if (roleOf(channel) !== 'proprioception' || ignoredChannels.includes(channel.id)) continue;
      const subject = channelSubject(
        'signal',
        channel.id,
        this.#feeds.map((feed) => feed.channel(channel.id)),
      );
      if (subject) this.#signals.push(subject);
    }
    for (const text of expressions) this.#signals.push(yield* expressionSubject(text, this.#feeds));
  }

  /** At most one difference in the setpoints, and one in the signals. Without a `type` it is the whole of two runs. */
  *compare(type: string | undefined, stretches: [Stretch, Stretch]): Work<Difference[]> {
    const setpoints = type === undefined ? undefined : yield* this.#compareSetpoints(type, stretches);
    let signal: Difference | undefined;
    for (const subject of this.#signals) {
      const found = yield* this.#difference(subject, stretches);
      signal ??= found;
    }
    return [setpoints ?? [], signal ?? []].flat();
  }

  *#compareSetpoints(type: string, stretches: [Stretch, Stretch]): Work<Difference | undefined> {
    const manifest = this.#sources[1].fold.manifests.at()?.manifest;
    const channel = manifest && findActionType(manifest, type)?.command_channel;
    if (channel === undefined || this.#terms.ignoredChannels.includes(channel)) return undefined;
    const feeds = [
      this.#feeds[0].channel(this.#terms.isAgainstDriver ? driverChannel(channel) : channel),
      this.#feeds[1].channel(channel),
    ];
    const [inA, inB] = stretches.map(
      ({ fromNs, toNs }, at) => (feeds[at]?.countUpTo(toNs) ?? 0) > (feeds[at]?.countUpTo(fromNs) ?? 0),
    );
    // A trace lacks the frames that went by a stream.
    const mayLack = this.#sources[inA ? 1 : 0].fold.log?.format === 'trace';
    if (inA !== inB && !mayLack)
      return { kind: 'setpoint', channel, detail: `only ${inA ? 'A' : 'B'} sent setpoints on ${channel}` };
    if (!inA && !inB) return undefined;
    if (!this.#setpoints.has(channel))
      this.#setpoints.set(channel, channelSubject('setpoint', channel, feeds));
    const subject = this.#setpoints.get(channel);
    if (!subject)
      this.notes.add(`The setpoints on ${channel} were not compared: their numbers are not in both runs.`);
    return subject && (yield* this.#difference(subject, stretches));
  }

  *#difference(
    { kind, channel, expression, names, vectors, points }: Subject,
    [a, b]: [Stretch, Stretch],
  ): Work<Difference | undefined> {
    const { tolerance, defaultTolerance, isLockstep } = this.#terms;
    const lagNs = Math.abs(a.plotToNs - a.plotFromNs - (b.plotToNs - b.plotFromNs));
    const slackNs = isLockstep ? 0 : Math.min(SLACK_NS.most, SLACK_NS.least + lagNs);
    // A lockstep action's last frames follow its last status.
    const marginNs = Math.max(slackNs, SLACK_NS.least);
    const deviation = yield* furthestApart(curveOf(points[0], a, marginNs), curveOf(points[1], b, marginNs), {
      slackNs,
      tolerance: tolerance ?? defaultTolerance,
      allows: isLockstep
        ? 'nothing'
        : tolerance === undefined
          ? 'likeness'
          : kind === 'signal'
            ? 'sampling'
            : 'nothing',
      vectors,
    });
    const { compared = 0, differing = 0 } = this.tallies.get(expression ?? channel) ?? {};
    this.tallies.set(expression ?? channel, {
      compared: compared + 1,
      differing: differing + Number(deviation !== undefined),
    });
    if (!deviation) return undefined;
    const { element, gap, atNs, times, values } = deviation;
    const [inA, inB] = formatPair(values);
    const detail = `${names[element]} is ${inA} in A and ${inB} in B, ${formatDuration(atNs)} in`;
    return { kind, channel, detail, gap, at: times };
  }
}
