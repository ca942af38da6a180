// What a codec is. Viewers, layers, rules and exports depend on the kind that it gives, never on an encoding.
import type { PointCloud } from './kinds/cloud.ts';
import type { FigureUpdate } from './kinds/figures.ts';
import type { Joint } from './kinds/joints.ts';
import type { Calibration } from './kinds/lens.ts';
import type { LogEntry } from './kinds/log.ts';
import type { Picture } from './kinds/picture.ts';
import type { SceneGraph } from './kinds/scene.ts';
import type { Sound } from './kinds/sound.ts';
import type { Transforms } from './kinds/transforms.ts';
import type { VideoUnit } from './kinds/video.ts';

export interface Decoded {
  picture: Picture;
  video: VideoUnit;
  cloud: PointCloud;
  transforms: Transforms;
  scene: SceneGraph;
  figures: FigureUpdate;
  calibration: Calibration;
  joints: Joint[];
  log: LogEntry;
  audio: Sound;
  /** A tree of numbers, strings, lists and objects. */
  values: unknown;
  /** Probably values, by a vendor's word. They are read where that is harmless, and are neither plotted nor judged. */
  'vendor-values': unknown;
}

export type Kind = keyof Decoded;

/** What a topic's messages stand for, where one kind covers several things. */
export type Role = 'color' | 'depth' | 'intensity' | 'proprioception' | 'pose' | 'events';

export interface Topic {
  id: string;
  /** An AWP modality, or a message encoding such as `cdr` or `protobuf`. */
  encoding: string;
  /** What is declared of its payloads, with the user's own layout keys laid over that. */
  schema: Record<string, unknown>;
}

export interface Message {
  payload: Uint8Array;
  /** Its container says that it depends on earlier ones. */
  isFlaggedDelta: boolean;
}

/** A key of a topic's `schema` that the user may set: one of some options, or else a number. */
export interface LayoutKey {
  key: string;
  label: string;
  options?: readonly string[];
  unit?: string;
}

/** Throws a sentence that says what is wrong. With `isExact`, an integer that a double would round is a `bigint`. */
export type Decoder<Of extends Kind> = (payload: Uint8Array, options?: { isExact: boolean }) => Decoded[Of];

export interface Codec<Of extends Kind = Kind> {
  kind: Of;
  matches(topic: Topic): boolean;
  /** Whether a message can be decoded by itself. A video is not asked, since its units say. */
  isKeyframe(message: Message): boolean;
  /** Called once for a topic, so this is the place to compile a schema. */
  decoder(topic: Topic): Decoder<Of>;
  role?(topic: Topic): Role | undefined;
  /** What is wrong with a payload whatever the user may set. It runs on every message, so it does not decode. */
  check?(topic: Topic, payload: Uint8Array): string | undefined;
  /** For a reader of the bare bytes: their layout, with every default written out. Throws as a decoder does. */
  describe?(topic: Topic, payload: Uint8Array): object;
  /** Set if a payload is JSON text, which is then searched and exported as it is, with every digit. */
  isJson?: true;
  /** Set if a payload is a file that other programs open. */
  fileExtension?: string;
  layoutKeys?: LayoutKey[];
}

/** For encodings whose payloads do not say. */
export const unlessFlaggedDelta = ({ isFlaggedDelta }: Message) => !isFlaggedDelta;
