import { hash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findChannel } from '#shared/awp/manifest.ts';
import { isJsonModality } from '#shared/awp/modalities.ts';
import { tryDecodeJson } from '#shared/payloads/json.ts';
import type { RecordOf } from '#shared/records.ts';
import type { ExportRun } from './export-run.ts';

/** A JSON object from members whose values are JSON text already. */
export const jsonObject = (members: (readonly [string, string])[]) =>
  `{${members.map(([key, text]) => `${JSON.stringify(key)}:${text}`).join(',')}}`;

/** Gives payloads as JSON for a dataset. One that is not JSON is saved once, under its hash, and referred to. */
export class Observations {
  readonly #run: ExportRun;
  readonly #folder: string;
  readonly #latest = new Map<string, { timeNs: number; text: string }>();

  constructor(run: ExportRun, folder: string) {
    this.#run = run;
    this.#folder = folder;
  }

  text(channel: string, record: RecordOf<'frame'>): string {
    let latest = this.#latest.get(channel);
    if (latest?.timeNs !== record.timeNs)
      this.#latest.set(channel, (latest = { timeNs: record.timeNs, text: this.#read(channel, record) }));
    return latest.text;
  }

  #read(channel: string, { frame, sha256: known }: RecordOf<'frame'>): string {
    const { manifest, source } = this.#run;
    const payload = known === undefined ? frame.payload : source.borrow(known);
    if (!payload) return JSON.stringify({ sha256: known });
    const modality = manifest && findChannel(manifest, channel)?.modality;
    if ((modality === undefined || isJsonModality(modality)) && tryDecodeJson(payload) !== undefined)
      return new TextDecoder().decode(payload);

    const sha256 = hash('sha256', payload);
    const file = `media/${sha256}.${modality === 'image/jpeg' ? 'jpg' : 'bin'}`;
    mkdirSync(join(this.#folder, 'media'), { recursive: true });
    writeFileSync(join(this.#folder, file), payload);
    return JSON.stringify({ sha256, file, modality });
  }
}
