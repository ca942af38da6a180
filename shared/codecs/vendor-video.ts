// AWP registers no video, so it comes on a vendor's modality: a bare bitstream, one picture a frame.
import { STANDARD_MODALITIES } from '../awp/tables/modalities.ts';
import { unlessFlaggedDelta, type Codec, type Topic } from './codec.ts';
import { VIDEO_CODECS } from './kinds/video.ts';
import { messageTypeOf } from './messages/message-type.ts';
import { readVideoUnit, videoCodecNamed } from './video/units.ts';

export const mayBeVendorVideo = (modality: string, schema: Topic['schema']) =>
  !messageTypeOf(schema) && !STANDARD_MODALITIES.includes(modality) && !modality.endsWith('json');

/** `codec` comes first, since it is the key that the user sets. */
const codecOf = ({ encoding, schema }: Topic) =>
  [schema.codec, encoding, schema.format, schema.encoding].map(videoCodecNamed).find(Boolean);

export const vendorVideo: Codec<'video'> = {
  kind: 'video',
  matches: (topic) => mayBeVendorVideo(topic.encoding, topic.schema) && codecOf(topic) !== undefined,
  isKeyframe: unlessFlaggedDelta,
  decoder(topic) {
    const codec = codecOf(topic) ?? 'h264';
    return (payload) => readVideoUnit(codec, payload);
  },
  role: () => 'color',
  describe(topic, payload) {
    const { codec, isKey } = vendorVideo.decoder(topic)(payload);
    return { codec, is_keyframe: isKey };
  },
  layoutKeys: [{ key: 'codec', label: 'Video codec', options: Object.keys(VIDEO_CODECS) }],
};
