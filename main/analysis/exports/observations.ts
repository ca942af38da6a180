import { hash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeLayout, fileExtensionOf, hasKind, valuesAsJson } from '#shared/codecs/registry.ts';
import type { RecordOf } from '#shared/data/records.ts';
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

  #read(channel: string, { frame, timeNs, sha256: known }: RecordOf<'frame'>): string {
    const { source } = this.#run;
    const payload = known === undefined ? frame.payload : source.borrow(known);
    if (!payload) return JSON.stringify({ sha256: known });
    const declared = this.#run.declaredAt(channel, timeNs);
    const text = (!declared || hasKind(declared, 'values')) && valuesAsJson(declared, payload);
    if (text) return text;

    const sha256 = hash('sha256', payload);
    const extension = fileExtensionOf(declared);
    const file = `media/${sha256}.${extension ?? 'bin'}`;
    mkdirSync(join(this.#folder, 'media'), { recursive: true });
    writeFileSync(join(this.#folder, file), payload);
    const layout = declared && !extension ? describeLayout(declared, payload) : undefined;
    return JSON.stringify({ sha256, file, modality: declared?.modality, layout });
  }
}
