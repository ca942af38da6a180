import type {
  ActionRow,
  Comparison,
  ComparisonOptions,
  Divergence,
  TimePair,
} from '#shared/model/comparison.ts';
import { hasEnded } from '#shared/awp/action-reducer.ts';
import { findChannel } from '#shared/awp/manifest.ts';
import { formatCount, formatNumber } from '#shared/base/format.ts';
import type { ActionTable } from '#shared/model/action-table.ts';
import type { ActionView } from '#shared/model/action-view.ts';
import { alignActions } from '#shared/model/action-alignment.ts';
import { compareActions, toRunAction, type RunAction } from '#shared/model/action-differences.ts';
import { risingAnchors, timeInB } from '#shared/model/linked-time.ts';
import { ALL_TIME, isDamage } from '#shared/model/losses.ts';
import type { Source } from '../../recording/source.ts';
import { paced, pacer, type Pace } from '../../system/time-slice.ts';
import { compareChannel, type FrameKey } from './compare-frames.ts';
import { SignalComparer, type Stretch } from './compare-signals.ts';
import { episodesOf } from './episodes.ts';

const PAGE_ACTIONS = 500;
const MAX_SHOWN_PARAMS_CHARACTERS = 2000;
/** Lockstep promises the very same run (AWP-REP-001). A streaming agent never sees quite the same numbers twice. */
const DEFAULT_TOLERANCE = { lockstep: 0, streaming: 1e-4 };
/** Numbers that differ by less than this may well be meant to be equal. */
const SMALL_GAP = 0.01;
const OF_A_SHADOW = 'A shadow run moves nothing, so outcomes and observations were not compared.';
const NOT_BY_FRAME =
  'Frames were not compared one by one: in streaming, two sessions sample the world at different instants.';

const IDS_UNDER_HASHES =
  'Both runs have only hashes, and their action ids differ, so a channel that quotes those ids without declaring it differs for that alone.';

const sessionsOf = ({ fold, endNs }: Source) => fold.sessions.upTo(endNs).map(({ facts }) => facts);
const isLockstep = (source: Source) => sessionsOf(source).every(({ mode }) => mode === 'lockstep');
const isShadow = (source: Source) => sessionsOf(source).some((facts) => facts.isShadow);

/** Whether the channel's schema has a field for an action's id. */
function quotesActionIds({ fold }: Source, channel: string): boolean {
  const manifest = fold.manifests.at()?.manifest;
  return /action_?ids?"/i.test(JSON.stringify((manifest && findChannel(manifest, channel)?.schema) ?? {}));
}

const lossesOf = (run: 'A' | 'B', { fold }: Source): Comparison['losses'] =>
  fold.losses.within(ALL_TIME).map((loss) => ({ run, detail: loss.detail, isDamage: isDamage(loss) }));

/** Nothing for an action that never started. */
function stretchOf({ fold, endNs }: Source, { steps, latest }: ActionView): Stretch | undefined {
  const start = steps.find(({ state }) => state === 'executing' || state === 'in_shadow');
  const end = hasEnded(latest) ? latest : { timeNs: endNs, plotNs: fold.momentAt(endNs).plotNs };
  return start && { fromNs: start.timeNs, toNs: end.timeNs, plotFromNs: start.plotNs, plotToNs: end.plotNs };
}

/** What a session sees before a first reset was left there by whoever came before, and is no part of its run. */
function startOf(source: Source): number {
  const session = source.fold.sessions.get(0);
  return (session && episodesOf(source, session)[0]?.fromNs) ?? source.fromNs;
}

function wholeStretch({ fold, fromNs: heldFromNs, endNs }: Source): Stretch {
  const fromNs = Math.max(heldFromNs, fold.sessions.firstOpenedNs ?? 0);
  const [plotFromNs = 0, plotToNs = 0] = [fromNs, endNs].map((timeNs) => fold.momentAt(timeNs).plotNs);
  return { fromNs, toNs: endNs, plotFromNs, plotToNs };
}

async function actionsOf(
  source: Source,
  actions: ActionTable,
  {
    tolerance,
    withParams,
    pairsByMoment,
  }: { tolerance: number; withParams: boolean; pairsByMoment: boolean },
  pace: Pace,
): Promise<(RunAction & { stretch?: Stretch })[]> {
  const { fold, endNs } = source;
  const measure = isLockstep(source) ? 'ticks' : fold.log?.format === 'trace' ? undefined : 'time';
  const read = (view: ActionView) => {
    const action = toRunAction(view, measure, tolerance);
    const params = withParams ? JSON.stringify(view.submit.params) : undefined;
    if (params && params.length <= MAX_SHOWN_PARAMS_CHARACTERS) action.facts.params = params;
    if (pairsByMoment) action.key = String(view.steps[0]?.plotNs);
    return { ...action, stretch: stretchOf(source, view) };
  };
  const pages: ReturnType<typeof read>[][] = [];
  for (let byNs = endNs; ;) {
    const views = actions.viewsAt(endNs, PAGE_ACTIONS, byNs);
    if (!views[0]) return pages.reverse().flat();
    pages.push(views.map(read));
    byNs = views[0].submittedNs - 1;
    if (pace.isDue()) await pace.rest();
  }
}

function frameKeyFor(a: Source, b: Source): FrameKey | undefined {
  if (isShadow(a) || isShadow(b)) return undefined;
  if (isLockstep(a) && isLockstep(b)) return 'tick';
  const [inA, inB] = [a, b].map((source) =>
    sessionsOf(source)
      .map(({ id }) => id)
      .join(),
  );
  return inA && inA === inB ? 'seq' : undefined;
}

const anchorsOf = ({ a, b }: ActionRow): TimePair[] => {
  if (!a || !b) return [];
  const sent: TimePair = [a.submittedNs, b.submittedNs];
  return a.endedNs === undefined || b.endedNs === undefined ? [sent] : [sent, [a.endedNs, b.endedNs]];
};

/** An outcome diverges when the action ends, a signal where it is furthest apart, and anything else when it is sent. */
function divergenceOf(
  { type, a, b, differences }: ActionRow,
  row: number,
  anchors: TimePair[],
  reversed: TimePair[],
): Divergence[] {
  // Setpoints that differ explain the outcome, and the outcome explains what is measured.
  const difference =
    differences.find(({ kind }) => kind !== 'outcome' && kind !== 'signal') ?? differences[0];
  if (!difference) return [];
  const [aNs, bNs] = [a, b].map(
    (action) => (difference.kind === 'outcome' ? action?.endedNs : undefined) ?? action?.submittedNs,
  );
  const at: TimePair = difference.at ?? [
    aNs ?? timeInB(reversed, bNs ?? 0),
    bNs ?? timeInB(anchors, aNs ?? 0),
  ];
  return [{ ...difference, subject: type, row, at }];
}

/** Says so if the runs differ only in numbers, and by little. */
function describeSmallGaps(rows: ActionRow[], frameGaps: number[]): string[] {
  const gaps = [
    ...frameGaps,
    ...rows.flatMap(({ differences }) => differences.map(({ gap = Infinity }) => gap)),
  ];
  const largest = gaps.reduce((most, gap) => Math.max(most, gap), 0);
  return largest > 0 && largest < SMALL_GAP
    ? [
        `Only numbers differ, by at most ${formatNumber(largest)}. With a larger tolerance than that, the runs are the same.`,
      ]
    : [];
}

/** Compares two runs, resting often enough for the store to keep up. */
export async function compareSources(
  a: Source,
  b: Source,
  signal: AbortSignal,
  {
    tolerance: asked,
    signals: expressions = [],
    ignoredChannels = [],
    isAgainstDriver = false,
  }: ComparisonOptions = {},
): Promise<Comparison> {
  const pace = pacer(signal);
  const [by, hasShadow, areLockstep] = [
    frameKeyFor(a, b),
    isShadow(a) || isShadow(b),
    isLockstep(a) && isLockstep(b),
  ];
  const defaultTolerance = DEFAULT_TOLERANCE[areLockstep || by ? 'lockstep' : 'streaming'];
  const tolerance = asked ?? defaultTolerance;
  const signals = new SignalComparer(a, b, {
    tolerance: asked,
    defaultTolerance,
    isLockstep: areLockstep,
    withMeasurements: !by && !hasShadow,
    isAgainstDriver,
    expressions,
    ignoredChannels,
  });
  await paced(signals.prepare(), pace);

  const rows: ActionRow[] = [];
  // A lockstep shadow has its original's clock, so each action can be put beside the one that had the same observations.
  const terms = { tolerance, withParams: isAgainstDriver, pairsByMoment: hasShadow && areLockstep };
  const ofA = await actionsOf(a, isAgainstDriver ? a.fold.driver.actions : a.fold.actions, terms, pace);
  let hasStretches = false;
  for (const [inA, inB] of alignActions(ofA, await actionsOf(b, b.fold.actions, terms, pace))) {
    const row = compareActions(inA, inB, tolerance);
    // Two actions that ask for different things are bound to move differently.
    if (inA?.stretch && inB?.stretch && row.differences[0]?.kind !== 'params') {
      row.differences.push(...(await paced(signals.compare(row.type, [inA.stretch, inB.stretch]), pace)));
      hasStretches = true;
    }
    rows.push(row);
    if (pace.isDue()) await pace.rest();
  }
  const isComparedWhole = !hasStretches && expressions.length > 0;
  const ofWholeRuns = isComparedWhole
    ? await paced(signals.compare(undefined, [wholeStretch(a), wholeStretch(b)]), pace)
    : [];

  const notes = [...(by ? [] : [hasShadow ? OF_A_SHADOW : NOT_BY_FRAME]), ...signals.notes];
  const idsInB = new Map(
    rows.flatMap(({ a, b }) => (a && b && a.id !== b.id ? [[a.id, b.id] as const] : [])),
  );
  const idsInA = new Map([...idsInB].map(([inA, inB]) => [inB, inA]));
  const renamedFromNs =
    rows.find((row) => row.a && row.b && row.a.id !== row.b.id)?.a?.submittedNs ?? Infinity;
  const walks = [];
  const [startA, startB] = [startOf(a), startOf(b)];
  const [inA, inB] = [a.store.channels, b.store.channels];
  for (const channel of new Set([...inA, ...inB].map((each) => each.channel))) {
    if (ignoredChannels.includes(channel)) continue;
    const [trackA, trackB] = [inA, inB].map(
      (channels) => channels.find((each) => each.channel === channel)?.track,
    );
    if (
      signals.tallies.has(channel) &&
      a.fold.manifests.at()?.manifest.command_channels?.some(({ id }) => id === channel)
    )
      continue;
    if (by && trackA && trackB)
      walks.push(
        await compareChannel(
          channel,
          [
            { source: a, fromNs: startA, track: trackA, otherIds: idsInB },
            { source: b, fromNs: startB, track: trackB, otherIds: idsInA },
          ],
          { by, quotesIdsFromNs: quotesActionIds(a, channel) ? renamedFromNs : Infinity, tolerance },
          pace,
        ),
      );
    else if (by) notes.push(`${channel} was not compared: only ${trackA ? 'A' : 'B'} has frames of it.`);
  }
  if (by && walks.every(({ summary }) => summary.compared === 0))
    notes.push(`Frames were not compared: the runs have no ${by} of any channel in common.`);
  for (const { channel, inconclusive } of walks.map(({ summary }) => summary))
    if (inconclusive > 0)
      notes.push(
        `${formatCount(inconclusive, 'frame')} of ${channel} could not be compared: it quotes action ids, which differ, and both runs have only hashes.`,
      );

  // Ticks tie two runs more closely than actions do.
  const [densest = []] = walks.map((walk) => walk.anchors).sort((x, y) => y.length - x.length);
  const anchors = risingAnchors(densest.length > 1 ? densest : rows.flatMap(anchorsOf));
  const reversed = anchors.map(([aNs, bNs]): TimePair => [bNs, aNs]);
  const found = [
    ...rows.flatMap((row, index) => divergenceOf(row, index, anchors, reversed)),
    ...walks.flatMap(({ first }) => first ?? []),
    ...ofWholeRuns.flatMap(({ at, ...rest }) => (at ? [{ ...rest, at, subject: 'the whole run' }] : [])),
  ];
  const first = found.reduce<Divergence | undefined>(
    (earliest, each) => (earliest && earliest.at[0] <= each.at[0] ? earliest : each),
    undefined,
  );
  if (first?.kind === 'frame' && first.at[0] >= renamedFromNs && a.lacksPayloads && b.lacksPayloads)
    notes.push(IDS_UNDER_HASHES);
  if (tolerance > 0 && by && first?.kind === 'frame' && (a.lacksPayloads || b.lacksPayloads))
    notes.push('A log that has only hashes is compared exactly, whatever the tolerance.');
  notes.push(
    ...describeSmallGaps(rows, [
      ...walks.map((walk) => walk.largestGap),
      ...ofWholeRuns.map(({ gap = 0 }) => gap),
    ]),
  );
  return {
    tolerance,
    first,
    losses: [...lossesOf('A', a), ...(isAgainstDriver ? [] : lossesOf('B', b))],
    rows,
    channels: walks.map(({ summary }) => summary),
    signals: Array.from(signals.tallies, ([channel, tally]) => ({ channel, ...tally })),
    notes,
    anchors,
  };
}
