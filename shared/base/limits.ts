// What the studio takes from a world or a file. docs/limits.md says what happens past each.

export const MIB = 1024 * 1024;

export const LIMITS = {
  /** Room for a frame of `frameBytes` in base64. */
  messageBytes: 32 * MIB,
  /** A message other than a frame is also searched for secrets, and stored as text. */
  nonFrameBytes: 8 * MIB,
  /** Parsing takes time by the value, and a message is parsed on the thread that sends heartbeats. */
  messageValues: 200_000,
  /** Unless the stream's endpoint declares more. */
  frameBytes: 16 * MIB,
  declaredFrameBytes: 1024 * MIB,
  /** Every recursive reader of a deeper value would overflow its stack. */
  jsonDepth: 128,
  /** In a payload or a script, which are parsed away from heartbeats. */
  documentValues: 5_000_000,
  /** In a payload that teleoperation reads a position from, between two setpoints. */
  measuredValues: 20_000,
  measuredBytes: MIB,

  /** Of a screen's `dom` or `a11y_tree`. */
  screenNodes: 50_000,

  logLineBytes: 64 * MIB,
  /** A gzipped log that expands more than this many times is read only so far. */
  gzipRatio: 200,
  gzipBombBytes: 256 * MIB,
  gzipBombLines: 100_000,
  /** A chunk of a recording, and also all the chunks that overlap in time, once unpacked. */
  chunkBytes: 1024 * MIB,
  /** What a compressed chunk unpacks to. */
  compressedChunkBytes: 64 * MIB,
  /** One topic's schema, in another program's file. */
  messageSchemaBytes: MIB,
  scriptBytes: 8 * MIB,
  /** The frames that a running script holds for its expressions. */
  scriptFrameBytes: 256 * MIB,

  imageSide: 16_384,
  imagePixels: 64 * 1024 * 1024,
  /** A video's keyframe with the frames that depend on it, all of which a seek may have to decode. */
  videoGroupFrames: 3600,
  videoGroupBytes: 128 * MIB,
  channels: 4096,
  /** How many of the actions that ended last are remembered, to tell a retry from a new action. */
  endedActions: 16_384,
  /** Of more connections in one source, the one that has been quiet longest counts as closed. */
  connections: 8192,
  /** The window lists the newest of these. */
  listedFindings: 2000,
  listedSessions: 2000,

  /** One schema, with the manifest's `$defs`. */
  schemaValues: 20_000,
  /** What one schema compiles to: its keywords, subschemas and patterns. */
  schemaParts: 1000,
  manifestSchemaParts: 100_000,
  /** Checking one value against one schema. */
  validationSteps: 250_000,
  /** Checking one against the protocol's, which for a manifest takes in all of its schemas. */
  protocolValidationSteps: 2_000_000,
  formRows: 1000,
  listedViolations: 100,

  expressionCharacters: 1000,
  /** For each sample, an element of a vector counting as one. */
  expressionOperations: 4096,
  vectorElements: 1024,
  /** The different texts that expressions have read from one source. */
  expressionTextCharacters: 16 * MIB,
  percentileValues: 20_000_000,
  plottedLines: 32,
  /** For one world. */
  watches: 16,

  /** One OTLP request, once unpacked. */
  otlpBytes: 16 * MIB,
  otlpSpans: 10_000,
  otlpBytesPerSecond: 4 * MIB,
  otlpSpansPerSecond: 2500,
  /** One span as it is recorded, or a note's picture. */
  spanBytes: MIB,
  noteCharacters: 65_536,

  /** What is sent for review, before it is zipped. */
  excerptBytes: 16 * MIB,
  /** One answer of an executor, which holds the excerpt again, in base64. */
  resultBytes: 32 * MIB,
  resultEntries: 10_000,
  resultEntryBytes: 64 * MIB,
  annotationsBytes: MIB,
  annotations: 200,
} as const;

/** The input may be sound, and is more than the studio takes. */
export class LimitError extends RangeError {}

/** A limit as a message states it, such as `200,000`. */
export const inFigures = (count: number) => String(count).replace(/\B(?=(\d{3})+$)/g, ',');
