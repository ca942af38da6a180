import { hash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isJsonModality } from '#shared/awp/modalities.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { tryDecodeJson } from '#shared/codecs/json.ts';
import { readPcmLayout } from '#shared/codecs/pcm.ts';
import { countPoints } from '#shared/codecs/point-cloud.ts';
import { readRawLayout } from '#shared/codecs/raw-image.ts';
import type { RecordOf } from '#shared/data/records.ts';
import type { ExportRun } from './export-run.ts';

/** A JSON object from members whose values are JSON text already. */
export const jsonObject = (members: (readonly [string, string])[]) =>
  `{${members.map(([key, text]) => `${JSON.stringify(key)}:${text}`).join(',')}}`;

const byteOrder = (isLittleEndian: boolean) => (isLittleEndian ? 'little' : 'big');

/** How a payload's bytes are laid out, with every default written out. Throws if its channel does not say. */
function readLayout({ modality, schema }: Channel, payload: Uint8Array): object | undefined {
  if (modality === 'image/raw') {
    const { isLittleEndian, ...layout } = readRawLayout(schema, payload.length);
    return { ...layout, byte_order: byteOrder(isLittleEndian) };
  }
  if (modality === 'audio/pcm') {
    const { format, rateHz, channels, length } = readPcmLayout(schema, payload.length);
    return { sample_format: format, rate_hz: rateHz, channels, samples: length };
  }
  if (modality !== 'pointcloud/xyz32') return undefined;
  return { points: countPoints(payload), byte_order: byteOrder(schema.byte_order !== 'big') };
}

/** What a reader needs to decode a file: its channel's own `schema`, and over that what the studio makes of it. */
function layoutOf(channel: Channel, payload: Uint8Array): object {
  try {
    return { ...channel.schema, ...readLayout(channel, payload) };
  } catch {
    return channel.schema;
  }
}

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
    const modality = declared?.modality;
    if ((modality === undefined || isJsonModality(modality)) && tryDecodeJson(payload) !== undefined)
      return new TextDecoder().decode(payload);

    const sha256 = hash('sha256', payload);
    const file = `media/${sha256}.${modality === 'image/jpeg' ? 'jpg' : 'bin'}`;
    mkdirSync(join(this.#folder, 'media'), { recursive: true });
    writeFileSync(join(this.#folder, file), payload);
    const layout = declared && modality !== 'image/jpeg' ? layoutOf(declared, payload) : undefined;
    return JSON.stringify({ sha256, file, modality, layout });
  }
}
