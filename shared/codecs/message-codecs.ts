// The codecs for ROS 2's and Foxglove's message types, in any of their encodings.
import { backProject } from './back-projection.ts';
import type { Codec, Decoded, Kind, Role, Topic } from './codec.ts';
import { compressedPicture } from './compressed-picture.ts';
import { hasLens, readLens } from './kinds/lens.ts';
import { RAW_FORMATS, roleOfFormat, type RawFormat } from './kinds/picture.ts';
import { isReadable, messageReader } from './message-reader.ts';
import { readFoxgloveCloud, readFoxgloveScan, readRosCloud, readRosScan } from './messages/clouds.ts';
import { bytesIn, frameOf, numberIn, stampOf, textIn } from './messages/fields.ts';
import { readCalibration, readRawImage } from './messages/images.ts';
import { readFoxgloveJoints, readRosJoints } from './messages/joints.ts';
import { readFoxgloveLog, readRosLog } from './messages/logs.ts';
import { readMarker, readMarkers } from './messages/markers.ts';
import { messageTypeOf, plainTypeName } from './messages/message-type.ts';
import { readPath, readPose, readPoses } from './messages/poses.ts';
import { readSceneUpdate } from './messages/scene-update.ts';
import { readOneTransform, readTransformList } from './messages/transforms.ts';
import { valuesOf } from './messages/values.ts';
import { decodePcm } from './pcm.ts';
import { vendorVideo } from './vendor-video.ts';
import { readVideoUnit, videoCodecNamed } from './video/units.ts';

type Convert<Of extends Kind> = (message: unknown, topic: Topic) => Decoded[Of];

const typeNameOf = ({ schema }: Topic) => plainTypeName(messageTypeOf(schema)?.message_type ?? '');

function messageCodec<Of extends Kind>(
  kind: Of,
  byType: Record<string, Convert<Of>>,
  role?: Codec['role'],
): Codec<Of> {
  const converters = new Map(Object.entries(byType));
  return {
    kind,
    matches: (topic) => isReadable(topic) && converters.has(typeNameOf(topic)),
    isKeyframe: () => true,
    decoder(topic) {
      const [read, convert] = [messageReader(topic), converters.get(typeNameOf(topic))];
      if (!convert) throw new Error(`${typeNameOf(topic)} holds no ${kind}.`);
      return (payload) => convert(read(payload), topic);
    },
    role,
  };
}

/** The reader of the file notes the format of a topic's first picture. */
const pictureRole = ({ schema: { format } }: Topic): Role =>
  typeof format === 'string' && Object.hasOwn(RAW_FORMATS, format)
    ? roleOfFormat(format as RawFormat)
    : 'color';

const readCompressedImage = (message: unknown) => compressedPicture(bytesIn(message, 'data'));

const pictures = messageCodec(
  'picture',
  {
    'sensor_msgs/Image': readRawImage,
    'foxglove/RawImage': readRawImage,
    'sensor_msgs/CompressedImage': readCompressedImage,
    'foxglove/CompressedImage': readCompressedImage,
  },
  pictureRole,
);

/** `codec` is the key that the user sets. */
const readCompressedVideo: Convert<'video'> = (message, { schema }) => {
  const format = textIn(message, 'format');
  const codec = videoCodecNamed(schema.codec) ?? videoCodecNamed(format);
  if (!codec) throw new Error(`The studio cannot decode video of the format “${format.slice(0, 40)}”.`);
  return readVideoUnit(codec, bytesIn(message, 'data'));
};

const videos: Codec<'video'> = {
  ...messageCodec('video', { 'foxglove/CompressedVideo': readCompressedVideo }, () => 'color'),
  layoutKeys: vendorVideo.layoutKeys,
};

const readDepthCloud: Convert<'cloud'> = (message, { schema }) => ({
  ...backProject(readRawImage(message), readLens(schema)),
  frame: frameOf(message),
  stampNs: stampOf(message),
});

const anyDepth = messageCodec('cloud', {
  'sensor_msgs/Image': readDepthCloud,
  'foxglove/RawImage': readDepthCloud,
});

const depthClouds: Codec<'cloud'> = {
  ...anyDepth,
  matches: (topic) => anyDepth.matches(topic) && pictureRole(topic) === 'depth' && hasLens(topic.schema),
};

const clouds = messageCodec('cloud', {
  'sensor_msgs/PointCloud2': readRosCloud,
  'foxglove/PointCloud': readFoxgloveCloud,
  'sensor_msgs/LaserScan': readRosScan,
  'foxglove/LaserScan': readFoxgloveScan,
});

const transforms = messageCodec('transforms', {
  'tf2_msgs/TFMessage': readTransformList,
  'foxglove/FrameTransforms': readTransformList,
  'geometry_msgs/TransformStamped': readOneTransform,
  'foxglove/FrameTransform': readOneTransform,
});

const poses = messageCodec(
  'figures',
  {
    'geometry_msgs/PoseStamped': readPose,
    'geometry_msgs/PoseWithCovarianceStamped': readPose,
    'foxglove/PoseInFrame': readPose,
    'nav_msgs/Odometry': readPose,
    'foxglove/Odometry': readPose,
  },
  () => 'pose',
);

const figures = messageCodec('figures', {
  'geometry_msgs/PoseArray': readPoses,
  'foxglove/PosesInFrame': readPoses,
  'nav_msgs/Path': readPath,
  'visualization_msgs/Marker': readMarker,
  'visualization_msgs/MarkerArray': readMarkers,
  'foxglove/SceneUpdate': readSceneUpdate,
});

const sounds = messageCodec('audio', {
  'foxglove/RawAudio': (message) =>
    decodePcm(
      {
        sample_format: textIn(message, 'format').replace('-', '_'),
        rate_hz: numberIn(message, 'sample_rate'),
        channels: numberIn(message, 'number_of_channels'),
      },
      bytesIn(message, 'data'),
    ),
});

const calibrations = messageCodec('calibration', {
  'sensor_msgs/CameraInfo': readCalibration,
  'foxglove/CameraCalibration': readCalibration,
});

const joints = messageCodec(
  'joints',
  { 'sensor_msgs/JointState': readRosJoints, 'foxglove/JointStates': readFoxgloveJoints },
  () => 'proprioception',
);

const logs = messageCodec(
  'log',
  { 'rcl_interfaces/Log': readRosLog, 'foxglove/Log': readFoxgloveLog },
  () => 'events',
);

/** JSON has the codec that AWP's JSON has. */
const values: Codec<'values'> = {
  kind: 'values',
  matches: (topic) => isReadable(topic) && topic.encoding !== 'json',
  isKeyframe: () => true,
  decoder(topic) {
    const read = messageReader(topic);
    return (payload, options) => valuesOf(read(payload), options?.isExact ?? false);
  },
};

export const MESSAGE_CODECS: Codec[] = [
  pictures,
  videos,
  depthClouds,
  clouds,
  transforms,
  poses,
  figures,
  sounds,
  calibrations,
  joints,
  logs,
  values,
];
