import type { ActionRow, Comparison, Divergence, TimePair } from '#shared/model/comparison.ts';
import { findChannel } from '#shared/awp/manifest.ts';
import { formatCount } from '#shared/base/format.ts';
import { alignActions } from '#shared/model/action-alignment.ts';
import { compareActions, toRunAction, type RunAction } from '#shared/model/action-differences.ts';
import { risingAnchors, timeInB } from '#shared/model/linked-time.ts';
import { ALL_TIME, isDamage } from '#shared/model/losses.ts';
import type { Source } from '../../recording/source.ts';
import { pacer } from '../../system/time-slice.ts';
import { compareChannel, type FrameKey } from './compare-frames.ts';

type Pace = ReturnType<typeof pacer>;

const PAGE_ACTIONS = 500;
const NOT_BY_FRAME =
  'Frames were not compared: in streaming, two sessions sample the world at different instants. Use lockstep to compare them.';

const IDS_UNDER_HASHES =
  'Both runs have only hashes, and their action ids differ, so a channel that quotes those ids without declaring it differs for that alone.';

const sessionsOf = ({ fold, endNs }: Source) => fold.sessions.upTo(endNs).map(({ facts }) => facts);
const isLockstep = (source: Source) => sessionsOf(source).every(({ mode }) => mode === 'lockstep');

/** Whether the channel's schema has a field for an action's id. */
function quotesActionIds({ fold }: Source, channel: string): boolean {
  const manifest = fold.manifests.at()?.manifest;
  return /action_?ids?"/i.test(JSON.stringify((manifest && findChannel(manifest, channel)?.schema) ?? {}));
}

const lossesOf = (run: 'A' | 'B', { fold }: Source): Comparison['losses'] =>
  fold.losses.within(ALL_TIME).map((loss) => ({ run, detail: loss.detail, isDamage: isDamage(loss) }));

async function actionsOf(source: Source, pace: Pace): Promise<RunAction[]> {
  const { fold, endNs } = source;
  const measure = isLockstep(source) ? 'ticks' : fold.log?.format === 'trace' ? undefined : 'time';
  const pages: RunAction[][] = [];
  for (let byNs = endNs; ;) {
    const views = fold.actions.viewsAt(endNs, PAGE_ACTIONS, byNs);
    if (!views[0]) return pages.reverse().flat();
    pages.push(views.map((view) => toRunAction(view, measure)));
    byNs = views[0].submittedNs - 1;
    if (pace.isDue()) await pace.rest();
  }
}

function frameKeyFor(a: Source, b: Source): FrameKey | undefined {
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

/** An outcome diverges when the action ends, and anything else when it is sent. */
function divergenceOf(
  { type, a, b, differences }: ActionRow,
  row: number,
  anchors: TimePair[],
  reversed: TimePair[],
): Divergence[] {
  const [difference] = differences;
  if (!difference) return [];
  const [aNs, bNs] = [a, b].map(
    (action) => (difference.kind === 'outcome' ? action?.endedNs : undefined) ?? action?.submittedNs,
  );
  const at: TimePair = [aNs ?? timeInB(reversed, bNs ?? 0), bNs ?? timeInB(anchors, aNs ?? 0)];
  return [{ ...difference, subject: type, row, at }];
}

/** Compares two runs, resting often enough for the store to keep up. */
export async function compareSources(
  a: Source,
  b: Source,
  signal: AbortSignal,
  ignoredChannels: string[] = [],
): Promise<Comparison> {
  const pace = pacer(signal);
  const rows: ActionRow[] = [];
  for (const pair of alignActions(await actionsOf(a, pace), await actionsOf(b, pace))) {
    rows.push(compareActions(...pair));
    if (pace.isDue()) await pace.rest();
  }

  const by = frameKeyFor(a, b);
  const notes = by ? [] : [NOT_BY_FRAME];
  const idsInB = new Map(
    rows.flatMap(({ a, b }) => (a && b && a.id !== b.id ? [[a.id, b.id] as const] : [])),
  );
  const idsInA = new Map([...idsInB].map(([inA, inB]) => [inB, inA]));
  const renamedFromNs =
    rows.find((row) => row.a && row.b && row.a.id !== row.b.id)?.a?.submittedNs ?? Infinity;
  const walks = [];
  const [inA, inB] = [a.store.channels, b.store.channels];
  for (const channel of new Set([...inA, ...inB].map((each) => each.channel))) {
    if (ignoredChannels.includes(channel)) continue;
    const [ofA, ofB] = [inA, inB].map((channels) => channels.find((each) => each.channel === channel)?.track);
    if (by && ofA && ofB)
      walks.push(
        await compareChannel(
          channel,
          [
            { source: a, track: ofA, otherIds: idsInB },
            { source: b, track: ofB, otherIds: idsInA },
          ],
          by,
          quotesActionIds(a, channel) ? renamedFromNs : Infinity,
          pace,
        ),
      );
    else if (by) notes.push(`${channel} was not compared: only ${ofA ? 'A' : 'B'} has frames of it.`);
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
  ];
  const first = found.reduce<Divergence | undefined>(
    (earliest, each) => (earliest && earliest.at[0] <= each.at[0] ? earliest : each),
    undefined,
  );
  if (first?.kind === 'frame' && first.at[0] >= renamedFromNs && a.lacksPayloads && b.lacksPayloads)
    notes.push(IDS_UNDER_HASHES);
  const losses = [...lossesOf('A', a), ...lossesOf('B', b)];
  return { first, losses, rows, channels: walks.map(({ summary }) => summary), notes, anchors };
}
