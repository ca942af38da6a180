// What a source shows at a cursor, bounded for a language model. A live session and a recording differ only in `ask`.
import type { Cursor, FrameView, QueryArgs, QueryName, QueryResult } from '#shared/api/queries.ts';
import { findChannel, staleAfterMs } from '#shared/awp/manifest.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { declined } from '#shared/base/problem.ts';
import { messageTypeOf } from '#shared/codecs/messages/message-type.ts';
import { hasKind, isPicture, isVideo, mayHaveValues, roleOf } from '#shared/codecs/registry.ts';
import type { Moment } from '#shared/model/moment.ts';
import { nowNs } from '../../../system/clock.ts';
import { fit } from '../fit.ts';
import type { DigestRequest } from '../reader/digest.ts';
import type { Reader } from '../reader/reader.ts';
import type { ChannelView, View } from '../shapes.ts';

export const MAX_CHANNELS = 32;
const MAX_PICTURES = 4;
/** All the pictures of one result; in base64 that is 1 MB. */
const PICTURE_BYTES = 750_000;
const STATE_CHARACTERS = 32_000;
const EARLIER_FRAMES = 7;
const EVENTS = 8;
const EVENT_CHARACTERS = 500;

export type Ask = <Name extends QueryName>(
  name: Name,
  args: QueryArgs<Name>,
  cursor: Cursor,
) => Promise<QueryResult<Name>>;

export interface ViewRequest {
  channels?: string[] | undefined;
  pointer?: string | undefined;
  max_side: number;
}

export interface ViewResult {
  view: View;
  moment: Moment;
  /** JPEGs in base64. */
  pictures: string[];
  /** The capture time of the newest frame that was shown, on the session's clock. */
  newestNs: number | undefined;
}

interface Shown {
  view: ChannelView;
  base64?: string | undefined;
  stampNs?: number;
  freshForMs?: number;
}

export const toMs = (ns: number) => Math.max(0, Math.round(ns / NS_PER_MS));

/** Its newest frame alone does not say how things stand. */
const needsHistory = (channel: Channel) =>
  mayHaveValues(channel) &&
  ((channel.keyframe_interval ?? 1) > 1 ||
    (roleOf(channel) === 'events' && channel.loss_class === 'reliable' && !hasKind(channel, 'scene')));

function chooseChannels(granted: Channel[], names: string[] | undefined) {
  const chosen = [...new Set(names)].map((name) => {
    const channel = granted.find(({ id }) => id === name);
    if (channel) return channel;
    const known = granted.slice(0, 4 * MAX_CHANNELS).map(({ id }) => id);
    throw declined(`The session has no channel “${name}”`, { advice: `Choose from: ${known.join(', ')}.` });
  });
  if (names) return { chosen, pictured: chosen.filter(isPicture).slice(0, MAX_PICTURES) };
  const first = granted.slice(0, MAX_CHANNELS);
  const images = first.filter(isPicture);
  return {
    chosen: first,
    pictured: [...images.filter((image) => roleOf(image) === 'color'), ...images].slice(0, 1),
  };
}

function aged({ view, freshForMs = Infinity }: Shown, lateMs: number): ChannelView {
  if (view.age_ms === undefined) return view;
  const age_ms = view.age_ms + lateMs;
  const earlier = view.earlier?.map((frame) => ({ ...frame, age_ms: frame.age_ms + lateMs }));
  return { ...view, age_ms, stale: age_ms > freshForMs, earlier };
}

export async function viewAt(
  ask: Ask,
  reader: Reader,
  cursor: Cursor,
  request: ViewRequest,
): Promise<ViewResult> {
  const startNs = nowNs();
  const moment = await ask('moment', {}, cursor);
  const { atNs, session } = moment;
  const manifest = (await ask('manifest', {}, atNs))?.manifest;
  const topics = manifest?.observation_channels.filter(({ schema }) => messageTypeOf(schema)?.messages) ?? [];
  if (!manifest || (!session && topics.length === 0))
    throw declined('No session with a known manifest had opened by then', {
      advice: 'Ask for a later time.',
    });
  const grants = session?.channels ?? topics.map(({ id }) => ({ channel: id, rate_hz: null }));
  const rates = new Map(grants.map(({ channel, rate_hz }) => [channel, rate_hz]));
  const granted = [...rates.keys()].flatMap((name) => findChannel(manifest, name) ?? []);
  const observed = granted.filter((channel) => manifest.observation_channels.includes(channel));
  const { chosen, pictured } = chooseChannels(request.channels ? granted : observed, request.channels);
  const characters = STATE_CHARACTERS / Math.max(1, chosen.filter(mayHaveValues).length);
  const picture = { side: request.max_side, bytes: PICTURE_BYTES / Math.max(1, pictured.length) };
  const isStreaming = session?.mode === 'streaming';
  const ageOf = (frame: Pick<FrameView, 'plotNs'>) => toMs(moment.plotNs - frame.plotNs);

  async function show(channel: Channel): Promise<Shown> {
    const named = { channel: channel.id, modality: channel.modality };
    const limit = needsHistory(channel) ? EARLIER_FRAMES + 1 : 1;
    const recent = await ask('frames', { channel: channel.id, afterNs: session?.openedNs, limit }, atNs);
    const newest = recent.at(-1)?.isDelta ? await ask('frame', { channel: channel.id }, atNs) : recent.at(-1);
    if (typeof newest !== 'object' || newest.isDelta)
      return {
        view: {
          ...named,
          note: newest ? 'Only deltas had come.' : 'No frame had come, or only its hash was recorded.',
        },
      };
    const frames = needsHistory(channel) ? recent.filter(({ timeNs }) => timeNs !== newest.timeNs) : [];
    const dated = { ...named, age_ms: ageOf(newest) };
    const freshForMs = isStreaming ? staleAfterMs(channel, rates.get(channel.id) ?? null) : Infinity;
    if (isPicture(channel) && !pictured.includes(channel))
      return {
        view: { ...dated, note: `Name it in \`channels\` to see it, up to ${MAX_PICTURES} at a time.` },
        freshForMs,
      };

    const read = (
      { frame: { payload } }: FrameView,
      more: Pick<DigestRequest, 'characters' | 'picture' | 'video'>,
    ) => reader.call((service) => service.digest({ channel, payload, pointer: request.pointer, ...more }));
    if (isVideo(channel)) {
      const { picture: video, hold } = (await ask('video', { channel: channel.id }, atNs)) ?? {};
      if (!video || video.sessionId !== newest.sessionId)
        return { view: { ...named, note: `The video has no picture to show. ${hold?.detail ?? ''}`.trim() } };
      const { base64, ...content } = await read(newest, { characters, picture, video });
      const held = hold && `${hold.detail} This older picture is held until the next keyframe.`;
      const view = { ...named, age_ms: ageOf(video), note: held, ...content };
      return { view, base64, freshForMs, stampNs: content.picture && video.ts_mono_ns };
    }
    const share = frames.length > 0 ? characters / 2 : characters;
    const { base64, ...content } = await read(newest, {
      characters: share,
      picture: isPicture(channel) ? picture : undefined,
    });
    const earlier = await Promise.all(
      frames.map(async (frame) => {
        const { state } = await read(frame, { characters: share / frames.length });
        return { age_ms: ageOf(frame), state, delta: frame.isDelta };
      }),
    );
    const view = { ...dated, ...content, earlier: earlier.length > 0 ? earlier : undefined };
    const isSeen = content.picture !== undefined || content.state !== undefined;
    return { view, base64, freshForMs, stampNs: isSeen ? newest.ts_mono_ns : undefined };
  }

  const [shown, events] = await Promise.all([
    Promise.all(chosen.map(show)),
    ask('events', { limit: EVENTS }, atNs),
  ]);
  // Live frames have grown older while they were decoded.
  const lateMs = cursor === 'live' && isStreaming ? toMs(nowNs() - startNs) : 0;
  const stamps = shown.flatMap(({ stampNs }) => stampNs ?? []);
  const unlisted = request.channels ? 0 : observed.length - chosen.length;
  return {
    moment,
    pictures: shown.flatMap(({ base64 }) => base64 ?? []),
    newestNs: stamps.length > 0 ? Math.max(...stamps) : undefined,
    view: {
      tick: session?.mode === 'lockstep' ? moment.tick : undefined,
      e_stop: session?.eStop ?? 'unknown',
      in_safe_state: session?.inSafeState ?? [],
      channels: shown.map((each) => aged(each, lateMs)),
      events: events.map(({ event, timeNs, detail }) => ({
        event,
        age_ms: toMs(atNs - timeNs),
        detail: fit(detail, EVENT_CHARACTERS).value,
      })),
      notes: unlisted > 0 ? [`${unlisted} more channels are shown only when named in \`channels\`.`] : [],
    },
  };
}
