// Describes the topics as a manifest's channels, so that every viewer and export can take them.
import { posix } from 'node:path';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import type { Calibration } from '#shared/codecs/kinds/lens.ts';
import { frameOf } from '#shared/codecs/messages/fields.ts';
import { measuredPaths } from '#shared/codecs/messages/values.ts';
import { decoderOf, hasKind, isPicture, tryDecode } from '#shared/codecs/registry.ts';
import { channelTopic } from '#shared/model/topics.ts';
import { rowsIn } from '#shared/tables/history.ts';
import type { ForeignTopic } from '../../recording/foreign-contents.ts';
import type { Source } from '../../recording/source.ts';
import { declareType, firstLineOf } from './declare-type.ts';

/** Those of ROS's `JointState`, and the one of Foxglove's. */
const JOINT_ARRAYS = ['position', 'velocity', 'effort', 'joints'];

/** The first few, the middle and the last, since one bad message does not make a bad topic. */
function* samplePayloads({ store }: Source, { id }: Channel, few = 1): Generator<Uint8Array> {
  const track = store.track(channelTopic(id));
  const last = (track?.length ?? 0) - 1;
  for (const index of new Set([...rowsIn(0, Math.min(few, last)), last >> 1, last])) {
    const record = track?.at(index);
    if (record?.kind === 'frame') yield record.frame.payload;
  }
}

/** Messages in a row that have to agree on their joints, since several nodes may each publish some on one topic. */
const JOINT_SAMPLES = 32;

/** The joints' names, as a world would declare them. None where an index is not always the same joint. */
function jointNames(source: Source, channel: Channel): Record<string, unknown> {
  const lists = Array.from(samplePayloads(source, channel, JOINT_SAMPLES), (payload) =>
    tryDecode(channel, 'joints', payload)?.map(({ name }) => name),
  ).filter((list) => list !== undefined);
  const [names] = lists;
  if (!names || new Set(lists.map((list) => JSON.stringify(list))).size > 1) return {};
  return { properties: Object.fromEntries(JOINT_ARRAYS.map((key) => [key, { names }])) };
}

/** What the first message that decodes says of the topic, or else why none does. */
function survey(source: Source, channel: Channel): Record<string, unknown> {
  let found = {};
  for (const payload of samplePayloads(source, channel)) {
    try {
      const values = decoderOf(channel, 'values')(payload);
      const frame = frameOf(values) ?? tryDecode(channel, 'figures', payload)?.figures.at(-1)?.frame;
      const joints = hasKind(channel, 'joints') && jointNames(source, channel);
      if (!isPicture(channel)) return { frame, has_numbers: measuredPaths(values).length > 0, ...joints };
      const { format, width, height }: { format?: string; width?: number; height?: number } =
        tryDecode(channel, 'picture', payload) ?? {};
      return { frame, format, width, height, camera_axes: 'z-forward' };
    } catch (error) {
      found = { fault: firstLineOf(error) };
    }
  }
  return found;
}

/** ROS puts a camera's calibration beside its pictures, or above their compressed forms. Failing that, they share a frame. */
function calibrationOf(
  picture: Channel,
  calibrations: [topic: string, Calibration][],
): Calibration | undefined {
  const inFrame = calibrations.filter(([, { frame }]) => frame === picture.schema.frame);
  const near = inFrame
    .filter(([topic]) => picture.id.startsWith(posix.dirname(topic)))
    .sort(([a], [b]) => posix.dirname(b).length - posix.dirname(a).length);
  return (near[0] ?? inFrame[0])?.[1];
}

/** Unless `readsEvery`, only the topics of cameras and joints have a message read. */
export function declareChannels(source: Source, topics: ForeignTopic[], readsEvery: boolean): Channel[] {
  const channels = topics.map((topic): Channel => {
    const type = declareType(topic);
    const declared: Channel = {
      id: topic.name,
      modality: topic.channel.messageEncoding,
      rate_hz: type.messages > 1 && source.endNs > 0 ? (1e9 * type.messages) / source.endNs : null,
      loss_class: 'reliable',
      schema: { ...type },
    };
    const isSurveyed =
      hasKind(declared, 'values') && (readsEvery || isPicture(declared) || hasKind(declared, 'joints'));
    return isSurveyed
      ? { ...declared, schema: { ...declared.schema, ...survey(source, declared) } }
      : declared;
  });
  const calibrations = channels
    .filter((channel) => hasKind(channel, 'calibration'))
    .flatMap((channel): [string, Calibration][] => {
      const [payload] = samplePayloads(source, channel);
      const calibration = payload && tryDecode(channel, 'calibration', payload);
      return calibration ? [[channel.id, calibration]] : [];
    });
  return channels.map((channel) => {
    const intrinsics = isPicture(channel) ? calibrationOf(channel, calibrations) : undefined;
    return intrinsics ? { ...channel, schema: { ...channel.schema, intrinsics } } : channel;
  });
}
