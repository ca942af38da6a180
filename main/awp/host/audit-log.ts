import { hash } from 'node:crypto';
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Frame } from '#shared/awp/frames.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { redactMessage } from '#shared/data/redaction.ts';
import { redactionTag } from '../../system/secrets.ts';

export type Sender = 'agent' | 'world' | 'approver';

/** One session's append-only, hash-chained log (AWP-AUD-001..007), in the reference world's vocabulary. */
export class AuditLog {
  readonly #redactPaths: string[];
  readonly #onError: (error: unknown) => void;
  #file: number | undefined;
  #previousHash: string | null = null;

  /** Throws if the file cannot be made, so that no session opens unrecorded. */
  constructor(folder: string, sessionId: string, manifest: WorldManifest, onError: (error: unknown) => void) {
    this.#redactPaths = manifest.safety_policy.audit?.redact_paths ?? [];
    this.#onError = onError;
    this.#file = openSync(join(folder, `${sessionId}.jsonl`), 'ax', 0o600);
    const body = { manifest, session_id: sessionId };
    this.#append({ class: 'audit_record', ts_mono_ns: 0, direction: 'world', kind: 'header', body });
  }

  message(ts_mono_ns: number, direction: Sender, message: unknown): void {
    const body = structuredClone(message);
    redactMessage(body, this.#redactPaths, redactionTag);
    this.#append({ ts_mono_ns, direction, kind: 'message', body });
  }

  frame(ts_mono_ns: number, direction: Sender, { payload, vendor, ...header }: Frame): void {
    const method = direction === 'world' ? 'obs.frame' : 'cmd.frame';
    const body = { ...header, method, payload_sha256: hash('sha256', payload) };
    this.#append({ ts_mono_ns, direction, kind: 'frame', body });
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }

  #append(record: object): void {
    if (this.#file === undefined) return;
    const line = JSON.stringify({ ...record, prev_hash: this.#previousHash });
    this.#previousHash = hash('sha256', line);
    try {
      writeFileSync(this.#file, `${line}\n`);
    } catch (error) {
      // A full disk must not get between an agent and stopping its robot.
      this.close();
      this.#onError(error);
    }
  }
}
