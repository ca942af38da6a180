import { hash } from 'node:crypto';
import type { ChannelComparison, Divergence, TimePair } from '#shared/model/comparison.ts';
import { RESYNC } from '#shared/awp/frames.ts';
import { isJsonText, tryDecodeValues } from '#shared/codecs/registry.ts';
import { describeChanges, largestGap, valueChanges, type ValueChange } from '#shared/model/value-changes.ts';
import type { Source } from '../../recording/source.ts';
import type { pacer } from '../../system/time-slice.ts';
import type { Track } from '../../recording/track.ts';

const BATCH_BYTES = 1024 * 1024;
const BATCH_FRAMES = 256;
const MAX_ANCHORS = 4096;
const [OPENING_BRACE, OPENING_BRACKET] = [0x7b, 0x5b];
const SHOWN_HASH_CHARACTERS = 12;

/** What pairs two frames: the tick in lockstep, or the number within one and the same session. */
export type FrameKey = 'tick' | 'seq';

export interface RunChannel {
  source: Source;
  fromNs: number;
  track: Track;
  /** The other run's id for each action of this one, where the two differ. */
  otherIds: ReadonlyMap<string, string>;
}

/** A world may quote an action's id in a JSON payload, and an agent may choose new ids on each run. */
function hashWithOtherIds(payload: Uint8Array, otherIds: RunChannel['otherIds']): string | undefined {
  if (otherIds.size === 0 || (payload[0] !== OPENING_BRACE && payload[0] !== OPENING_BRACKET))
    return undefined;
  const text = new TextDecoder().decode(payload);
  return hash(
    'sha256',
    text.replace(/"([^"\\]*(?:\\.[^"\\]*)*)"/g, (_, id: string) => `"${otherIds.get(id) ?? id}"`),
  );
}

/** A channel's frames with one key. `lap` rises when the key goes back, as after a reset. */
interface Group {
  lap: number;
  key: number;
  timeNs: number;
  isHashOnly: boolean;
  /** Each payload's hash, with the one that it would have under the other run's action ids. */
  hashes: Map<string, string | undefined>;
}

/** Yields nothing after each batch, so that the reader may rest. No payload is held across a yield. */
function* groupsOf(
  { source: { endNs }, fromNs, track, otherIds }: RunChannel,
  by: FrameKey,
): Generator<Group | undefined, undefined> {
  const end = track.countUpTo(endNs);
  let open: Group | undefined;
  for (let index = track.countUpTo(fromNs - 1); index < end;) {
    const from = (index = Math.max(index, track.firstIndex));
    const closed: Group[] = [];
    let bytes = 0;
    for (const record of track.read(from, Math.min(end, from + BATCH_FRAMES))) {
      index++;
      // A resync tells of a connection, and not of the world.
      if (record.kind !== 'frame' || record.author !== 'world' || record.frame.flags & RESYNC) continue;
      const { frame, timeNs, sha256 } = record;
      const key = frame[by];
      if (key === undefined) continue;
      if (open?.key !== key) {
        if (open) closed.push(open);
        open = {
          lap: open ? open.lap + Number(key < open.key) : 0,
          key,
          timeNs,
          isHashOnly: sha256 !== undefined,
          hashes: new Map(),
        };
      }
      open.timeNs = timeNs;
      open.hashes.set(sha256 ?? hash('sha256', frame.payload), hashWithOtherIds(frame.payload, otherIds));
      if ((bytes += frame.payload.length) >= BATCH_BYTES) break;
    }
    yield* closed;
    if (index === from) break;
    yield undefined;
  }
  if (open) yield open;
}

/** The hash of a payload that the other group lacks, under the ids of either run. */
function describeDifference(own: Group, { hashes }: Group): string | undefined {
  let theirRenamed: Set<string | undefined> | undefined;
  for (const [plain, renamed] of own.hashes) {
    if (hashes.has(plain) || (renamed && hashes.has(renamed))) continue;
    if (!(theirRenamed ??= new Set(hashes.values())).has(plain)) return plain;
  }
  return undefined;
}

/** How two groups' newest payloads differ as values. Nothing where only their hashes can be compared. */
function changesOf(
  channel: string,
  runs: [RunChannel, RunChannel],
  groups: [Group, Group],
  tolerance: number,
): ValueChange[] | undefined {
  const [a, b] = runs.map(({ source, track }, at) => {
    const { timeNs = 0, isHashOnly, hashes } = groups[at] ?? {};
    const declared = source.fold.channelAt(channel, timeNs);
    const record =
      !isHashOnly && hashes?.size === 1 && isJsonText(declared) && track.at(track.countUpTo(timeNs) - 1);
    return record && record.kind === 'frame' ? tryDecodeValues(declared, record.frame.payload) : undefined;
  });
  if (a === undefined || b === undefined) return undefined;
  const isRenamed = ({ inA, inB }: ValueChange) =>
    typeof inA === 'string' && inB !== undefined && runs[0].otherIds.get(inA) === inB;
  return valueChanges(a, b, tolerance).filter((change) => !isRenamed(change));
}

const brief = (sha256: string | undefined) => sha256?.slice(0, SHOWN_HASH_CHARACTERS) ?? 'absent';

/**
 * Walks one channel of both runs by payload hash, so a log that has only hashes compares like any other, and by value
 * where hashes differ. From
 * `quotesIdsFromNs` in A, two hashes that differ show nothing, since the payloads may differ in an action's id alone.
 */
export async function compareChannel(
  channel: string,
  runs: [RunChannel, RunChannel],
  { by, quotesIdsFromNs, tolerance }: { by: FrameKey; quotesIdsFromNs: number; tolerance: number },
  pace: ReturnType<typeof pacer>,
): Promise<{ summary: ChannelComparison; first?: Divergence; anchors: TimePair[]; largestGap: number }> {
  const [inA, inB] = [groupsOf(runs[0], by), groupsOf(runs[1], by)];
  const next = async (groups: typeof inA) => {
    for (;;) {
      if (pace.isDue()) await pace.rest();
      const { done, value } = groups.next();
      if (done || value) return value;
    }
  };
  const summary = { channel, compared: 0, differing: 0, unmatched: 0, inconclusive: 0 };
  let first: Divergence | undefined;
  let anchors: TimePair[] = [];
  let stride = 1;
  let gap = 0;

  let [a, b] = [await next(inA), await next(inB)];
  while (a ?? b) {
    const order = a && b ? a.lap - b.lap || a.key - b.key : a ? -1 : 1;
    if (a && b && order === 0) {
      const at: TimePair = [a.timeNs, b.timeNs];
      if (summary.compared++ % stride === 0) anchors.push(at);
      if (anchors.length > MAX_ANCHORS)
        [anchors, stride] = [anchors.filter((_, i) => i % 2 === 0), stride * 2];
      const [onlyA, onlyB] = [describeDifference(a, b), describeDifference(b, a)];
      const changes = (onlyA ?? onlyB) ? changesOf(channel, runs, [a, b], tolerance) : [];
      if ((onlyA ?? onlyB) && a.isHashOnly && b.isHashOnly && a.timeNs >= quotesIdsFromNs) {
        summary.inconclusive++;
      } else if (changes?.length !== 0) {
        summary.differing++;
        gap = Math.max(gap, changes ? largestGap(changes) : Infinity);
        const how = changes
          ? describeChanges(changes)
          : `the payload’s SHA-256 is ${brief(onlyA)} in A and ${brief(onlyB)} in B`;
        const detail = `at ${by} ${a.key} ${how}`;
        first ??= {
          kind: 'frame',
          subject: channel,
          channel,
          tick: by === 'tick' ? a.key : undefined,
          detail,
          ...(gap < Infinity && { gap }),
          at,
        };
      }
    } else summary.unmatched++;
    if (order <= 0) a = await next(inA);
    if (order >= 0) b = await next(inB);
  }
  return { summary, first, anchors, largestGap: gap };
}
