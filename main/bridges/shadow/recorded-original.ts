import { readMessage } from '#shared/awp/json-rpc.ts';
import { shadowOf } from '#shared/awp/shadow-extension.ts';
import { declined } from '#shared/base/problem.ts';
import type { StudioRecord } from '#shared/data/records.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { SessionFold } from '#shared/model/session-fold.ts';
import { channelOfTopic, channelTopic, CONTROL_TOPIC } from '#shared/model/topics.ts';
import { decodeRecord } from '../../recording/entry-codec.ts';
import type { Source } from '../../recording/source.ts';
import { mergeTracks } from '../../recording/store.ts';
import { eventReader, restamp, toObservation } from './original.ts';
import type { Happening, Original, Playback } from './original.ts';
import { RecordedDriver } from './recorded-driver.ts';

/** One session of a recording, in a range of it. */
interface Stretch {
  source: Source;
  session: SessionFold;
  range: TimeRange;
}

function isReset(text: string): boolean {
  const message = /world\.res(et|tore)"/.test(text) ? readMessage(text) : undefined;
  return message?.type === 'request' && ['world.reset', 'world.restore'].includes(message.method);
}

function frameOf({ fold }: Source, topic: string, record: StudioRecord): Happening | undefined {
  const channel = fold.channelAt(channelOfTopic(topic) ?? '', record.timeNs);
  if (record.kind !== 'frame' || !channel || record.undelivered || record.author === 'studio')
    return undefined;
  const observation = toObservation(channel, record.frame, record.timeNs);
  return record.author === 'world' ? observation : { ...observation, kind: 'setpoint' };
}

function* happenings({ source, range }: Stretch): Generator<{ timeNs: number; happening: Happening }> {
  const readEvent = eventReader();
  const tracks = source.store.tracks.filter(({ topic }) => topic === CONTROL_TOPIC || channelOfTopic(topic));
  for (const { topic, record } of mergeTracks(tracks, range.fromNs - 1, range.toNs)) {
    let happening: Happening | undefined;
    if (record.kind !== 'message') happening = frameOf(source, topic, record);
    else if (record.author === 'world') happening = readEvent(record.text);
    else if (isReset(record.text)) happening = { kind: 'reset' };
    if (happening) yield { timeNs: record.timeNs, happening };
  }
}

function play(stretch: Stretch, pass: number): Playback {
  const { source, session, range } = stretch;
  const { clock, facts } = session;
  const offsetNs = facts.mode === 'streaming' ? Math.round(clock.offsetNs ?? 0) : undefined;
  const placed = (happening: Happening): Happening => {
    if (happening.kind !== 'frame' || offsetNs === undefined) return happening;
    const { frame, timeNs } = happening;
    return { ...happening, frame: restamp(frame, clock.captureNs(timeNs, frame.ts_mono_ns) + offsetNs) };
  };
  const present = source
    .contextAt(range.fromNs - 1)
    .filter(({ timeNs }) => timeNs > session.openedNs)
    .flatMap((raw) => frameOf(source, raw.topic, decodeRecord(raw)) ?? [])
    .map(placed)
    .filter((happening) => happening.kind === 'frame');
  const coming = happenings(stretch);
  let next = coming.next();
  return {
    clockNs: Math.max(0, range.fromNs + (offsetNs ?? 0)),
    present,
    isEStopEngaged: session.factsAt(range.fromNs)?.eStop === 'engaged',
    // What the agent of a shadow run did is no one's driving.
    driver: shadowOf(source.fold.manifests.at(session.openedNs)?.manifest)
      ? undefined
      : new RecordedDriver({
          actions: source.fold.actions.viewsDuring(
            present.length > 0 ? range.fromNs : session.openedNs,
            range.toNs,
            range.toNs,
          ),
          clockOf: ({ timeNs, stampNs }) =>
            offsetNs === undefined ? (stampNs ?? clock.readingAt(timeNs) ?? 0) : timeNs + offsetNs,
          timeAt: offsetNs === undefined ? undefined : (clockNs) => clockNs - offsetNs,
          idSuffix: pass > 1 ? `~${pass}` : '',
        }),
    next(clockNs) {
      if (next.done)
        return offsetNs === undefined || clockNs > range.toNs + offsetNs ? 'over' : 'nothing yet';
      const { timeNs, happening } = next.value;
      if (offsetNs !== undefined && timeNs + offsetNs > clockNs) return 'nothing yet';
      next = coming.next();
      return placed(happening);
    },
  };
}

/** `source` holds no other session in the range. */
export function recordedOriginal(name: string, { source, session, range: asked }: Stretch): Original {
  const { fold, store } = source;
  if (source.lacksPayloads)
    throw declined('This log has no observations to give an agent', {
      detail: 'It holds only the hashes of its frames.',
      advice: 'Use a recording or a replay bundle.',
    });
  const manifest = fold.manifests.at(session.openedNs)?.manifest;
  if (!manifest) throw declined('The file does not hold its world’s manifest');

  const [fromNs, toNs] = [Math.max(asked.fromNs, session.openedNs), Math.min(asked.toNs, session.lastNs)];
  const firstTimes = new Map(
    manifest.observation_channels.flatMap(({ id }) => {
      const track = store.track(channelTopic(id));
      const timeNs = track?.timeAt(Math.max(track.firstIndex, track.countUpTo(session.openedNs))) ?? Infinity;
      return timeNs <= toNs ? [[id, timeNs] as const] : [];
    }),
  );
  if (firstTimes.size === 0) throw declined('There are no observations to give an agent');
  const range = { fromNs: Math.max(fromNs, Math.min(...firstTimes.values())), toNs };

  const { mode, agent = 'The recorded agent', frameTree } = session.facts;
  // A lockstep agent waits for a frame of every channel, so it is granted only those that are there from the start.
  const states =
    mode === 'lockstep' ? [session.factsAt(range.fromNs)] : session.changes.map(({ facts }) => facts);
  const grants = new Map(
    states.flatMap((facts) => facts?.channels ?? []).map((grant) => [grant.channel, grant]),
  );
  const hasActed =
    fold.actions.countAt(toNs) > 0 || Boolean(session.factsAt(session.openedNs)?.embodiments.length);
  const wasDriven = hasActed && !shadowOf(manifest);
  let passes = 0;
  return {
    facts: { recording: name, driver: wasDriven ? agent : undefined },
    manifest,
    mode,
    frameTree,
    channels: [...grants.values()].filter(({ channel }) => firstTimes.has(channel)),
    play: () => play({ source, session, range }, ++passes),
  };
}
