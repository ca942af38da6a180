// Finds a channel's codecs. A channel may give several kinds: a depth image is a picture and a cloud.
import type { Channel } from '../awp/schemas/manifest.ts';
import { backProjection } from './back-projection.ts';
import type { Codec, Decoded, Decoder, Kind, Message, Role, Topic } from './codec.ts';
import { jpeg } from './jpeg.ts';
import { json, tryDecodeJson } from './json.ts';
import { MESSAGE_CODECS } from './message-codecs.ts';
import { pcm } from './pcm.ts';
import { pointCloud } from './point-cloud.ts';
import { rawImage } from './raw-image.ts';
import { sceneGraph } from './scene-graph.ts';
import { transforms } from './transforms.ts';
import { vendorJson } from './vendor-json.ts';
import { mayBeVendorVideo, vendorVideo } from './vendor-video.ts';

/** The first that matches says what a channel mainly is. */
const CODECS: Codec[] = [
  ...MESSAGE_CODECS,
  transforms,
  sceneGraph,
  jpeg,
  rawImage,
  backProjection,
  pointCloud,
  pcm,
  json,
  vendorJson,
  vendorVideo,
];

interface Match {
  codec: Codec;
  topic: Topic;
  decoder?: Decoder<Kind>;
}

const known = new WeakMap<Channel, Match[]>();

function matchesOf(channel: Channel | undefined): Match[] {
  if (!channel) return [];
  let matches = known.get(channel);
  if (!matches) {
    const topic = { id: channel.id, encoding: channel.modality, schema: channel.schema };
    matches = CODECS.filter((codec) => codec.matches(topic)).map((codec) => ({ codec, topic }));
    known.set(channel, matches);
  }
  return matches;
}

const matchOf = (channel: Channel | undefined, kind: Kind) =>
  matchesOf(channel).find(({ codec }) => codec.kind === kind);

export const mainKindOf = (channel: Channel | undefined): Kind | undefined =>
  matchesOf(channel)[0]?.codec.kind;

export const hasKind = (channel: Channel | undefined, kind: Kind) => matchOf(channel, kind) !== undefined;

export const isVideo = (channel: Channel | undefined) => hasKind(channel, 'video');

/** Whether it shows pictures, be they stills or video. */
export const isPicture = (channel: Channel | undefined) => hasKind(channel, 'picture') || isVideo(channel);

export const mayHaveValues = (channel: Channel) =>
  hasKind(channel, 'values') || hasKind(channel, 'vendor-values');

export const roleOf = (channel: Channel): Role | undefined =>
  matchesOf(channel)
    .map(({ codec, topic }) => codec.role?.(topic))
    .find(Boolean);

export const isKeyframe = (channel: Channel | undefined, message: Message): boolean =>
  matchesOf(channel)[0]?.codec.isKeyframe(message) ?? !message.isFlaggedDelta;

/** A channel that gives no such kind gets a decoder that throws, as one does for a bad payload. */
export function decoderOf<Of extends Kind>(channel: Channel, kind: Of): Decoder<Of> {
  const match = matchOf(channel, kind);
  if (match) return (match.decoder ??= match.codec.decoder(match.topic)) as Decoder<Of>;
  return () => {
    throw new Error(`The studio cannot decode ${channel.modality} as ${kind}.`);
  };
}

/** For readers that pass over a bad frame; the channel's own viewer says what is wrong with it. */
export function tryDecode<Of extends Kind>(
  channel: Channel,
  kind: Of,
  payload: Uint8Array,
  options?: { isExact: boolean },
): Decoded[Of] | undefined {
  try {
    return decoderOf(channel, kind)(payload, options);
  } catch {
    return undefined;
  }
}

/** A channel with no codec for values, such as an undeclared one in a log, is tried as JSON. */
export const tryDecodeValues = (channel: Channel | undefined, payload: Uint8Array): unknown =>
  channel && hasKind(channel, 'values') ? tryDecode(channel, 'values', payload) : tryDecodeJson(payload);

export const isJsonText = (channel: Channel | undefined) => matchOf(channel, 'values')?.codec.isJson === true;

/** A payload's values as JSON text, if it has any. */
export function valuesAsJson(channel: Channel | undefined, payload: Uint8Array): string | undefined {
  const values = tryDecodeValues(channel, payload);
  if (values === undefined) return undefined;
  return isJsonText(channel) || !hasKind(channel, 'values')
    ? new TextDecoder().decode(payload)
    : JSON.stringify(values);
}

export const layoutKeysOf = (channel: Channel, kind: Kind) => matchOf(channel, kind)?.codec.layoutKeys ?? [];

/** The keys with which the user can make a video of a channel that no codec takes. */
export const unknownLayoutKeys = (channel: Channel) =>
  matchesOf(channel).length === 0 && mayBeVendorVideo(channel.modality, channel.schema)
    ? (vendorVideo.layoutKeys ?? [])
    : [];

export const fileExtensionOf = (channel: Channel | undefined) => matchesOf(channel)[0]?.codec.fileExtension;

export function payloadFault(channel: Channel, payload: Uint8Array): string | undefined {
  const [main] = matchesOf(channel);
  return main?.codec.check?.(main.topic, payload);
}

/** What a reader of the bare bytes needs: the channel's own `schema`, and over that what its codec makes of it. */
export function describeLayout(channel: Channel, payload: Uint8Array): Record<string, unknown> {
  const [main] = matchesOf(channel);
  try {
    return { ...channel.schema, ...main?.codec.describe?.(main.topic, payload) };
  } catch {
    return channel.schema;
  }
}
