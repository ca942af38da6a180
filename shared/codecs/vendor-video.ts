// AWP registers no video, so it comes on a vendor's modality: a bare bitstream, one picture a frame.
import { STANDARD_MODALITIES } from '../awp/tables/modalities.ts';
import { unlessFlaggedDelta, type Codec, type LayoutKey, type Topic } from './codec.ts';
import { VIDEO_CODECS } from './kinds/video.ts';
import { readVideoUnit, videoCodecNamed } from './video/units.ts';

export const VIDEO_CODEC_KEY: LayoutKey = {
  key: 'codec',
  label: 'Video codec',
  options: Object.keys(VIDEO_CODECS),
};

export const mayBeVendorVideo = ({ encoding, schemaName }: Topic) =>
  schemaName === undefined && !STANDARD_MODALITIES.includes(encoding) && !encoding.endsWith('json');

/** `codec` comes first, since it is the key that the user sets. */
const codecOf = ({ encoding, schema }: Topic) =>
  [schema.codec, encoding, schema.format, schema.encoding].map(videoCodecNamed).find(Boolean);

export const vendorVideo: Codec<'video'> = {
  kind: 'video',
  matches: (topic) => mayBeVendorVideo(topic) && codecOf(topic) !== undefined,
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
  layoutKeys: [VIDEO_CODEC_KEY],
};
