// A session's episodes, and who ran them. All of it is read from the records, so that old recordings have it too.
import { isSeed } from '#shared/awp/choices.ts';
import { readMessage } from '#shared/awp/json-rpc.ts';
import { numberAt, textAt } from '#shared/base/json.ts';
import { hasKind } from '#shared/codecs/registry.ts';
import type { RecordOf, StudioRecord } from '#shared/data/records.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { EventView } from '#shared/model/moment.ts';
import type { SessionFold } from '#shared/model/session-fold.ts';
import { channelTopic, CONTROL_TOPIC } from '#shared/model/topics.ts';
import { rowsIn } from '#shared/tables/history.ts';
import { countAtMostNear } from '#shared/tables/table.ts';
import { decodeRecord } from '../../recording/entry-codec.ts';
import type { Source } from '../../recording/source.ts';

const RESET = 'world_resetting';
/** The Gymnasium bridge resets by itself, with the step after this event. */
const EPISODE_ENDED = 'x-awpstudio.episode_ended';
/** How many control records are searched for the request that a reset answers. */
const SEARCHED_RECORDS = 1024;
/** By how much a frame may overtake the event of another session's reset. */
const MOST_LEAD_NS = 1e9;
/** A session's `initialize` begins one of its first runs of records. */
const HANDSHAKE_RUNS = 16;

/** All of a session, or a part of it between resets. */
export interface Episode extends TimeRange {
  /** From 1 within its session. */
  number: number;
  seed?: number;
  task?: string;
  /** By channel, the last frame from before the reset, where some came after another channel's fresh one. */
  oldUntilNs?: Map<string, number>;
}

/** Where an episode's frames of one channel lie. */
export const channelRange = ({ fromNs, toNs, oldUntilNs }: Episode, channel: string): TimeRange => ({
  fromNs: Math.max(fromNs, (oldUntilNs?.get(channel) ?? -Infinity) + 1),
  toNs,
});

/** When the last frame from before the reset arrived, on any channel. */
export const lastOldNsOf = ({ oldUntilNs }: Pick<Episode, 'oldUntilNs'>): number =>
  Math.max(...(oldUntilNs?.values() ?? []));

/** What arrives after `beforeNs` and before `fromNs` may show either state, and belongs to neither episode. */
interface Start extends Pick<Episode, 'oldUntilNs'> {
  beforeNs: number;
  fromNs: number;
  seed?: number;
  /** An action that is under way goes on through it. */
  isByWorld?: boolean;
}

/** `askedNs` and `seed` are those of the session's own request. */
interface Reset {
  eventNs: number;
  isByWorld: boolean;
  askedNs?: number;
  seed?: number;
}

type FrameRecord = RecordOf<'frame'>;

function controlRecordAt({ store }: Source, timeNs: number | undefined): StudioRecord | undefined {
  const raw = timeNs === undefined ? undefined : store.latestRaw(CONTROL_TOPIC, timeNs);
  return raw && raw.timeNs === timeNs ? decodeRecord(raw) : undefined;
}

function requestIn(record: StudioRecord | undefined, method: string): { params: unknown } | undefined {
  const message = record?.kind === 'message' ? readMessage(record.text) : undefined;
  return message?.type === 'request' && message.method === method ? message : undefined;
}

function seedIn(request: { params: unknown } | undefined): number | undefined {
  const seed = numberAt(request?.params, 'seed');
  return isSeed(seed) ? seed : undefined;
}

const isOwnRecord = ({ records }: SessionFold, timeNs: number) =>
  (records.latest('fromNs', timeNs)?.toNs ?? -1) >= timeNs;

/** The version that the agent gave in `initialize`. */
export function agentVersionOf(source: Source, { beganNs, openedNs, records }: SessionFold) {
  const count = Math.min(HANDSHAKE_RUNS, records.countUpTo('fromNs', openedNs));
  for (const timeNs of [beganNs, ...Array.from(rowsIn(0, count), (row) => records.get(row, 'fromNs'))]) {
    const request = requestIn(controlRecordAt(source, timeNs), 'initialize');
    if (request) return textAt(request.params, 'agent', 'version');
  }
  return undefined;
}

/** The seed that `session.open` gave. */
export function openingSeedOf(source: Source, { openedNs }: SessionFold): number | undefined {
  const askedNs = source.fold.exchanges.pairOf(openedNs, Infinity);
  return seedIn(requestIn(controlRecordAt(source, askedNs), 'session.open'));
}

/** The session's own request for the reset that an event announces. */
function resetRequest(source: Source, session: SessionFold, { timeNs, detail }: EventView) {
  const track = source.store.track(CONTROL_TOPIC);
  if (!track || detail?.initiator !== session.id) return undefined;
  const method = detail.kind === 'restore' ? 'world.restore' : 'world.reset';
  const end = track.countUpTo(timeNs - 1);
  for (let index = end - 1; index >= Math.max(track.firstIndex, end - SEARCHED_RECORDS); index--) {
    const record = isOwnRecord(session, track.timeAt(index) ?? -1) ? track.at(index) : undefined;
    const request = requestIn(record, method);
    if (record && request) return { askedNs: record.timeNs, seed: seedIn(request) };
  }
  return undefined;
}

function stampOf(source: Source, eventNs: number): number {
  const record = controlRecordAt(source, eventNs);
  return (
    (record?.kind === 'message' ? numberAt(readMessage(record.text), 'params', 'ts_mono_ns') : undefined) ??
    NaN
  );
}

/** `isOld` holds for each channel's frames up to some point near the event. It is also given the frames beside it. */
function splitFrames(
  { store, fold }: Source,
  { openedNs }: SessionFold,
  { eventNs, untilNs }: { eventNs: number; untilNs: number },
  isOld: (record: FrameRecord, beside: (by: 1 | -1) => FrameRecord | undefined) => boolean,
) {
  const oldUntilNs = new Map<string, number>();
  let firstNewNs = Infinity;
  for (const declared of fold.manifests.at(eventNs)?.manifest.observation_channels ?? []) {
    const track = hasKind(declared, 'values') ? store.track(channelTopic(declared.id)) : undefined;
    if (!track) continue;
    const [first, end] = [track.countUpTo(openedNs), track.countUpTo(untilNs)];
    const frameAt = (index: number) => {
      const record = index < 0 || first + index >= end ? undefined : track.at(first + index);
      return record?.kind === 'frame' ? record : undefined;
    };
    const sideOf = (index: number) => {
      const record = frameAt(index);
      return record && !isOld(record, (by) => frameAt(index + by)) ? 1 : 0;
    };
    const old = first + countAtMostNear(track.countUpTo(eventNs) - first, end - first, sideOf, 0);
    if (old > first) oldUntilNs.set(declared.id, track.timeAt(old - 1) ?? -Infinity);
    if (old < end) firstNewNs = Math.min(firstNewNs, track.timeAt(old) ?? Infinity);
  }
  return { oldUntilNs, lastOldNs: lastOldNsOf({ oldUntilNs }), firstNewNs };
}

/** Frames on a stream may overtake the event, or trail it. */
function startAtReset(source: Source, session: SessionFold, reset: Reset, untilNs: number): Start {
  const { eventNs, askedNs, seed } = reset;
  const stampNs = stampOf(source, eventNs);
  const answeredNs = askedNs === undefined ? undefined : source.fold.exchanges.pairOf(askedNs, Infinity);
  const split = (isOld: Parameters<typeof splitFrames>[3]) =>
    splitFrames(source, session, { eventNs, untilNs }, (record, beside) => {
      if (record.binding !== 'stream') return record.timeNs < eventNs;
      return record.timeNs < (askedNs ?? eventNs - MOST_LEAD_NS) || isOld(record, beside);
    });
  if (session.facts.mode === 'lockstep') {
    // The clock stands still, so the fresh frame is the one that repeats a stamp (AWP-PRM-006). It may
    // have taken the place of the old one, if that was still waiting to be sent.
    const { lastOldNs, firstNewNs, oldUntilNs } = split(({ frame }, beside) => {
      if (frame.ts_mono_ns !== stampNs) return frame.ts_mono_ns < stampNs;
      const before = beside(-1)?.frame;
      const followsOn = frame.seq === (before?.seq ?? 0) + 1;
      return before?.ts_mono_ns !== stampNs && (followsOn || beside(1)?.frame.ts_mono_ns === stampNs);
    });
    // A stream that has just opened can overtake the last inline frames, and then no one time parts old from new.
    if (firstNewNs < lastOldNs) return { beforeNs: firstNewNs - 1, fromNs: firstNewNs, seed, oldUntilNs };
    const fromNs = Math.max(lastOldNs + 1, Math.min(eventNs, firstNewNs));
    return { beforeNs: Math.min(fromNs, firstNewNs) - 1, fromNs, seed };
  }
  // In streaming a fresh frame may bear the stamp of the last step, so what comes meanwhile is in doubt.
  const { firstNewNs } = split(({ timeNs }) => askedNs === undefined && timeNs < eventNs);
  const { lastOldNs } = split(({ timeNs }) => timeNs < (answeredNs ?? eventNs));
  return { beforeNs: Math.min(eventNs, firstNewNs) - 1, fromNs: Math.max(eventNs, lastOldNs + 1), seed };
}

/** The event comes before the frames of the episode's last step, so their stamps decide. Nothing if no step follows. */
function startAfterEnd(
  source: Source,
  session: SessionFold,
  eventNs: number,
  untilNs: number,
): Start | undefined {
  const stampNs = stampOf(source, eventNs);
  const { lastOldNs, firstNewNs } = splitFrames(
    source,
    session,
    { eventNs, untilNs },
    ({ frame }) => !(frame.ts_mono_ns > stampNs),
  );
  if (firstNewNs === Infinity) return undefined;
  const fromNs = Math.max(lastOldNs + 1, Math.min(eventNs + 1, firstNewNs));
  return { beforeNs: Math.min(fromNs, firstNewNs) - 1, fromNs, isByWorld: true };
}

function* ownResets({ fold: { events } }: Source, session: SessionFold, { fromNs, toNs }: TimeRange) {
  for (const row of rowsIn(events.all.countUpTo(fromNs - 1), events.all.countUpTo(toNs))) {
    const event = isOwnRecord(session, events.all.timeOf(row)) ? events.all.get(row) : undefined;
    if (event?.event === RESET || event?.event === EPISODE_ENDED) yield event;
  }
}

/** The seeds of the session's own resets in a range. */
export const resetSeedsOf = (source: Source, session: SessionFold, range: TimeRange): number[] =>
  [...ownResets(source, session, range)].flatMap((event) => resetRequest(source, session, event)?.seed ?? []);

function startsOf(source: Source, session: SessionFold, span: TimeRange): Start[] {
  const resets = Array.from(ownResets(source, session, span), (event): Reset => ({
    eventNs: event.timeNs,
    isByWorld: event.event === EPISODE_ENDED,
    ...resetRequest(source, session, event),
  }));
  return resets.flatMap((reset, at) => {
    const next = resets[at + 1];
    const untilNs = next ? Math.max(reset.eventNs, next.askedNs ?? next.eventNs) : span.toNs;
    return reset.isByWorld
      ? (startAfterEnd(source, session, reset.eventNs, untilNs) ?? [])
      : startAtReset(source, session, reset, untilNs);
  });
}

/** When the session first submitted an action in a range. */
function firstActionNs({ fold: { actions } }: Source, session: SessionFold, { fromNs, toNs }: TimeRange) {
  let timeNs = actions.neighbour(fromNs - 1, 1);
  while (timeNs !== undefined && timeNs <= toNs && !isOwnRecord(session, timeNs))
    timeNs = actions.neighbour(timeNs, 1);
  return timeNs !== undefined && timeNs <= toNs ? timeNs : undefined;
}

/**
 * The episodes of a session that the source holds, of which there is at least one if it holds any of the session. The
 * wait for the first reset is none, nor is a stretch with no seed, action or tick.
 */
export function episodesOf(source: Source, session: SessionFold): Episode[] {
  const { openedNs, ticks, facts } = session;
  const span = { fromNs: Math.max(source.fromNs, openedNs), toNs: Math.min(source.endNs, session.lastNs) };
  if (span.fromNs > span.toNs) return [];
  // A clip may begin after a reset that it does not hold.
  const mayLackReset =
    span.fromNs > openedNs && facts.admin.some((grant) => grant !== 'snapshot' && grant !== 'tick');
  let unusedSeed = mayLackReset ? undefined : openingSeedOf(source, session);
  const starts: Start[] = [{ beforeNs: -1, fromNs: span.fromNs }, ...startsOf(source, session, span)];
  const isObserver = session.factsAt(openedNs)?.embodiments.length === 0;
  const episodes: Episode[] = [];
  for (const [at, { fromNs, seed, isByWorld, oldUntilNs }] of starts.entries()) {
    const range = { fromNs, toNs: Math.max(fromNs, starts[at + 1]?.beforeNs ?? span.toNs) };
    const actedNs = firstActionNs(source, session, range);
    // The first change of the tick is that of the reset, or of the opening.
    const hasTicked = ticks.countUpTo('timeNs', range.toNs) - ticks.countUpTo('timeNs', fromNs - 1) > 1;
    const goesOn = (isByWorld === true || at === 0) && source.fold.actions.openCountAt(fromNs) > 0;
    const isLastChance = at === starts.length - 1 && episodes.length === 0;
    if (!(seed !== undefined || actedNs !== undefined || hasTicked || goesOn || isObserver || isLastChance))
      continue;
    // An agent may set the task before its reset or after it, and has by the time that it acts.
    const task = session.factsAt(actedNs ?? range.toNs)?.task;
    episodes.push({ ...range, number: episodes.length + 1, seed: seed ?? unusedSeed, task, oldUntilNs });
    unusedSeed = undefined;
  }
  return episodes;
}
