// One delegation: the user's command, run in the folder that was delegated.
import { spawn } from 'node:child_process';
import { hash } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pack, unpack } from './workspace.js';

const MAX_SUMMARY_CHARACTERS = 4000;

/** @typedef {{ code: string, message: string }} Failure */
/** @typedef {{ status: 'running' } | { status: 'completed', summary: string, snapshotBase64: string } | { status: 'error', error: Failure }} Result */

/** @type {new () => EventEmitter<{ event: [{ type: string } & Record<string, unknown>] }>} */
const TaskEvents = EventEmitter;

export class Task extends TaskEvents {
  /** @type {Result} */
  result = { status: 'running' };
  /** @type {Promise<void> | undefined} Set by START, and resolved once the folder is gone. */
  work;
  #stopping = new AbortController();
  #prompt;
  #lease;

  /**
   * @param {string} prompt
   * @param {number} leaseS
   */
  constructor(prompt, leaseS) {
    super();
    this.#prompt = prompt;
    this.#lease = setTimeout(() => this.fail('EXPIRED', 'The lease ran out.'), 1000 * leaseS).unref();
  }

  /**
   * @param {string[]} command
   * @param {{ workspaceBase64: string, checksum: string }} handle
   */
  start(command, { workspaceBase64, checksum }) {
    const archive = Buffer.from(workspaceBase64, 'base64');
    if (hash('sha256', archive) !== checksum)
      this.fail('CHECKSUM_MISMATCH', 'The archive does not match its checksum.');
    else
      this.work = this.#run(command, archive).catch((/** @type {unknown} */ error) =>
        this.fail('TASK_FAILED', error instanceof Error ? error.message : String(error)),
      );
  }

  /**
   * @param {string} code
   * @param {string} message
   */
  fail(code, message) {
    if (this.result.status !== 'running') return;
    this.result = { status: 'error', error: { code, message } };
    this.#stopping.abort();
    this.emit('event', { type: 'error', code, message });
  }

  /**
   * @param {string[]} command
   * @param {Buffer} archive
   */
  async #run(command, archive) {
    const folder = await mkdtemp(join(tmpdir(), 'awcp-'));
    let finished;
    try {
      await unpack(archive, folder);
      this.emit('event', { type: 'status', status: 'running' });
      finished = {
        summary: await this.#execute(command, folder),
        snapshotBase64: (await pack(folder)).toString('base64'),
      };
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
    this.#stopping.signal.throwIfAborted();
    clearTimeout(this.#lease);
    this.result = { status: 'completed', ...finished };
    this.emit('event', { type: 'snapshot', snapshotId: 'final', recommended: true, ...finished });
    this.emit('event', { type: 'done', summary: finished.summary, recommendedSnapshotId: 'final' });
  }

  /**
   * The prompt is a stranger's text, so it goes to stdin and never into a command line.
   * @param {string[]} command
   * @param {string} cwd
   */
  async #execute([program = '', ...args], cwd) {
    const { AWCP_TOKEN, ...env } = process.env;
    const child = spawn(program, args, { cwd, env, signal: this.#stopping.signal });
    let summary = '';
    // A command need not read its prompt.
    child.stdin.on('error', () => undefined).end(this.#prompt);
    child.stdout
      .setEncoding('utf8')
      .on(
        'data',
        (/** @type {string} */ text) => (summary = (summary + text).slice(-MAX_SUMMARY_CHARACTERS)),
      );
    createInterface({ input: child.stderr }).on('line', (message) =>
      this.emit('event', { type: 'status', status: 'progress', message }),
    );
    await once(child, 'close');
    if (child.exitCode !== 0)
      throw new Error(`The command ended with ${String(child.exitCode ?? child.signalCode)}.`);
    return summary.trim();
  }
}
