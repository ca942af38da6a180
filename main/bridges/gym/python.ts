import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Problem } from '#shared/base/problem.ts';
import { deferred } from '../../system/waiting.ts';
import { missingPython, pythonEnded } from './problems.ts';
import { GREETING } from './protocol.ts';
import SHIM from './shim.py?raw';

/**
 * The shim comes on stdin, since Python cannot open a file in the app's archive. Exactly its bytes are read, so that
 * no request is left in a buffer.
 */
const LOADER = `import os
source = b""
while len(source) < ${Buffer.byteLength(SHIM)}:
    source += os.read(0, ${Buffer.byteLength(SHIM)} - len(source)) or os._exit(1)
exec(compile(source, "<awp-studio>", "exec"))`;

/** The shim ends itself within two seconds of its pipe's end, unless native code keeps it from running. */
const CLOSE_GRACE_MS = 2500;
const LAST_WORDS_LENGTH = 300;

/** One run of the shim, as a pipe of bytes. */
export class PythonProcess {
  onData: (chunk: Buffer) => void = () => undefined;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #ended = deferred<Problem>();
  /** Unset once the greeting has come. */
  #beforeGreeting: Buffer | undefined = Buffer.alloc(0);
  #output = '';

  constructor(python: string, variables: NodeJS.ProcessEnv, onOutput: (text: string) => void) {
    const env = {
      PYGAME_HIDE_SUPPORT_PROMPT: '1',
      SDL_AUDIODRIVER: 'dummy',
      SDL_VIDEODRIVER: 'dummy',
      ...process.env,
      ...variables,
      AWP_TOKEN: undefined,
      AWP_APPROVER_TOKEN: undefined,
    };
    // In a group of its own it gets no Ctrl+C, so the bridge can end its sessions first.
    const detached = process.platform !== 'win32';
    const child = (this.#child = spawn(python, ['-c', LOADER], { env, detached, windowsHide: true }));
    child.on('error', (error) => this.#ended.resolve(missingPython(python, error)));
    child.on('exit', (code, signal) => {
      this.kill();
      const how = signal ? `on ${signal}` : `with code ${code}`;
      const end = () => this.#ended.resolve(pythonEnded(how, this.#lastWords, !this.#beforeGreeting));
      // Its last output may still be on its way, and a process that it started may hold the pipes for ever.
      child.on('close', end);
      setTimeout(end, CLOSE_GRACE_MS).unref();
    });
    child.stdin.on('error', () => undefined); // Its exit says why.
    child.stdout.on('data', (chunk: Buffer) => this.#receive(chunk));
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#output = (this.#output + text).slice(-LAST_WORDS_LENGTH);
      onOutput(text);
    });
    this.write(SHIM);
  }

  /** Resolves once the process has gone, with what to say if that was not asked for. */
  get ended(): Promise<Problem> {
    return this.#ended.promise;
  }

  write(text: string): void {
    this.#child.stdin.write(text);
  }

  /** Lets the environment close first. */
  async close(): Promise<void> {
    this.#child.stdin.end();
    const timer = setTimeout(() => this.kill(), CLOSE_GRACE_MS);
    await this.ended;
    clearTimeout(timer);
  }

  /** With whatever the environment started. */
  kill(): void {
    const { pid } = this.#child;
    try {
      if (pid !== undefined) process.kill(-pid, 'SIGKILL');
    } catch {
      this.#child.kill('SIGKILL'); // Windows has no groups, and elsewhere this one has gone.
    }
  }

  get #lastWords(): string {
    return this.#output.trim().split('\n').at(-1) ?? '';
  }

  #receive(chunk: Buffer): void {
    if (!this.#beforeGreeting) {
      this.onData(chunk);
      return;
    }
    const seen = Buffer.concat([this.#beforeGreeting, chunk]);
    const at = seen.indexOf(GREETING);
    this.#beforeGreeting = at < 0 ? seen.subarray(-GREETING.length) : undefined;
    if (at >= 0) this.onData(seen.subarray(at + GREETING.length));
  }
}
