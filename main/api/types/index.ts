// The public API of the package `awp-studio`. The build ships this folder as its declarations, so it imports nothing
// else, and the code that implements it is checked against it.
import type { ConnectOptions, Connection } from './connection.ts';
import type { Recording } from './recording.ts';
import type { ScoreOptions, Scores } from './runs.ts';
import type { ServeOptions, ServedWorld, World } from './world.ts';

export type * from './comparison.ts';
export type * from './connection.ts';
export type * from './frames.ts';
export type * from './manifest.ts';
export type * from './recording.ts';
export type * from './runs.ts';
export * from './world.ts';

/** Reads a recording, a folder of segments or a log, by its path or by a `file:`, `http:`, `https:` or `s3:` URL. */
export declare function openRecording(
  pathOrUrl: string | URL,
  options?: { signal?: AbortSignal },
): Promise<Recording>;

/** Scores the runs in files, folders or `s3:` buckets, as `awp-studio runs --json` does. */
export declare function scoreRuns(paths: string | string[], options?: ScoreOptions): Promise<Scores>;

/** Opens a session in the world at a `ws:` or `wss:` address. */
export declare function connect(url: string | URL, options?: ConnectOptions): Promise<Connection>;

/** Serves a world to this machine only. */
export declare function serveWorld(world: World, options?: ServeOptions): Promise<ServedWorld>;

/** What every function and method here rejects with. The message gives the cause, and what to do next. */
export declare class StudioError extends Error {
  readonly kind: ErrorKind;
  /** The name of the world's error, such as `AWP_BUSY`, if the world refused. */
  readonly code: string | undefined;
}

export type ErrorKind =
  | 'bad-address'
  | 'needs-consent'
  | 'unreachable'
  | 'unauthorized'
  | 'bad-certificate'
  | 'not-awp'
  | 'invalid-manifest'
  | 'protocol-error'
  | 'session-lost'
  | 'refused'
  | 'invalid-input'
  | 'internal';
