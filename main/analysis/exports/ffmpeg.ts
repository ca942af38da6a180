// The user's own ffmpeg, which does for Node what WebCodecs does for the window.
import { spawn, spawnSync } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import type { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { MIB } from '#shared/base/limits.ts';

const QUIET = ['-hide_banner', '-loglevel', 'error'];
const LONGEST_CALL_MS = 60_000;
const MAX_OUTPUT_BYTES = 256 * MIB;
/** An app that the Dock starts does not get the shell's path. */
const MAC_FOLDERS = ['/opt/homebrew/bin', '/usr/local/bin', '/opt/local/bin'];

export const INSTALL_FFMPEG = 'Install ffmpeg on the path, or name the program in AWP_STUDIO_FFMPEG.';

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export function findFfmpeg(): string | undefined {
  const { AWP_STUDIO_FFMPEG: named, PATH = '' } = process.env;
  if (named) return isProgram(named) ? named : undefined;
  const folders = [...PATH.split(delimiter), ...(process.platform === 'darwin' ? MAC_FOLDERS : [])];
  const name = process.platform === 'win32' ? 'ffmpeg.exe' : 'ffmpeg';
  // A relative folder would run whatever lies beside a recording.
  return folders
    .filter(isAbsolute)
    .map((folder) => join(folder, name))
    .find(isProgram);
}

const failure = (said: string, cause?: unknown) =>
  new Error(`ffmpeg failed: ${said.trim().split('\n').at(-1)?.slice(0, 300) || 'it gave no reason.'}`, {
    cause,
  });

/** Returns what it writes. The thread waits, so this is for workers. */
export function callFfmpeg(ffmpeg: string, args: string[], input?: Uint8Array): Buffer {
  const limits = { timeout: LONGEST_CALL_MS, killSignal: 'SIGKILL', maxBuffer: MAX_OUTPUT_BYTES } as const;
  const { status, error, stdout, stderr } = spawnSync(ffmpeg, [...QUIET, ...args], {
    input,
    windowsHide: true,
    ...limits,
  });
  // It may have what it needs before it has read all, which breaks the pipe.
  if (status !== 0) throw failure(status === null && error ? error.message : String(stderr), error);
  return stdout;
}

const helps = new Map<string, string>();

export function helpOf(ffmpeg: string): string {
  const help = helps.get(ffmpeg) ?? String(callFfmpeg(ffmpeg, ['-h', 'full']));
  helps.set(ffmpeg, help);
  return help;
}

/** Builds differ in what the option is called with which no frame is dropped or repeated. */
export const everyFrameOption = (ffmpeg: string) => [
  helpOf(ffmpeg).includes('-fps_mode') ? '-fps_mode' : '-vsync',
  'passthrough',
];

/** Resolves once it has taken all of `input`, has written to `output`, and has ended well. It never outlives the call. */
export async function feedFfmpeg(
  ffmpeg: string,
  args: string[],
  input: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
  signal: AbortSignal,
  output?: Writable,
): Promise<void> {
  const child = spawn(ffmpeg, [...QUIET, ...args], {
    windowsHide: true,
    signal,
    killSignal: 'SIGKILL',
  });
  let startError = '';
  child.on('error', ({ message }) => (startError = message));
  const closed = new Promise<number | null>((resolve) => child.on('close', resolve));
  const [fed, said] = await Promise.allSettled([
    pipeline(input, child.stdin),
    text(child.stderr),
    output ? pipeline(child.stdout, output) : text(child.stdout),
  ]);
  if ((await closed) !== 0) throw failure(startError || (said.status === 'fulfilled' ? said.value : ''));
  if (fed.status === 'rejected') throw fed.reason;
}
