// Compressed video as codecs give it. Its pictures depend on earlier messages, so a codec stops short of pixels.

export const VIDEO_CODECS = { h264: 'H.264', h265: 'H.265', vp9: 'VP9', av1: 'AV1' } as const;
export type VideoCodec = keyof typeof VIDEO_CODECS;

/** A header that the frames after it need, such as H.264's SPS. One replaces the earlier ones of its type. */
export interface ParameterSet {
  type: number;
  bytes: Uint8Array;
}

/** One message of a video: a picture, parameter sets, or both. */
export interface VideoUnit {
  codec: VideoCodec;
  bytes: Uint8Array;
  /** Decoding can begin here, given the parameter sets. */
  isKey: boolean;
  hasPicture: boolean;
  parameterSets: ParameterSet[];
  /** The length of the delimiter that it begins with, which is where missing parameter sets go. */
  delimiterBytes: number;
}

/** A number in a header, which wraps around. */
export interface Counter {
  value: number;
  modulus: number;
}

interface PictureHeader {
  /** Where it is shown among its neighbours. Without it, pictures are shown in the order that they come. */
  order?: Counter;
  /** It rises by one after each reference picture, so a jump shows a loss. */
  number?: Counter;
  /** Later pictures count from this one. */
  isReference: boolean;
}

/** What the parameter sets say. */
export interface VideoFormat {
  /** As WebCodecs and MP4 name it: `avc1.64001f`. */
  codecString: string;
  width: number;
  height: number;
  /** How many pictures may come before one that is shown ahead of them, if the stream says. */
  reorderDepth: number | undefined;
  headerOf?: (unit: VideoUnit) => PictureHeader;
}

/** How one codec's bitstream is read. Both throw a sentence on bytes that are not of it. */
export interface VideoSyntax {
  scan(bytes: Uint8Array): Omit<VideoUnit, 'codec' | 'bytes'>;
  /** Nothing while a parameter set is missing. */
  format(sets: ParameterSet[], key: VideoUnit): VideoFormat | undefined;
}

/** What a decoder is fed: one picture, with any parameter sets that came apart from it. */
export interface VideoPacket {
  bytes: Uint8Array;
  /** Unique among the packets from one keyframe, and rising in the order in which they are shown. */
  order: number;
}

/** Why a video shows no newer picture before its next keyframe. */
export interface VideoHold {
  cause: 'no-keyframe' | 'lost' | 'undecodable';
  /** A sentence. */
  detail: string;
}
