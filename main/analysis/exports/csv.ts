import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { stringify } from 'csv-stringify/sync';
import type { Frame } from '#shared/awp/frames.ts';
import { findChannel } from '#shared/awp/manifest.ts';
import { distinctLabels, plainLabel, type ValuePath } from '#shared/base/path-labels.ts';
import { declined } from '#shared/base/problem.ts';
import { faultOf } from '#shared/codecs/messages/message-type.ts';
import { hasKind } from '#shared/codecs/registry.ts';
import { decodeRecord, type RawRecord } from '../../recording/entry-codec.ts';
import { messageFields } from '../../recording/mcap-layout.ts';
import { viewFrame } from '../queries/frames.ts';
import { asText, cellReader, laterFields, type Cells } from './csv-cells.ts';
import { signalColumns } from './csv-signals.ts';
import { HASH_ONLY, type Exporter, type ExportRun } from './export-run.ts';

type Stamps = (bigint | number | undefined)[];

const AWP_STAMPS = {
  columns: ['time_s', 'ts_mono_ns', 'seq', 'tick'],
  read: (_: RawRecord, { ts_mono_ns, seq, tick }: Frame): Stamps => [ts_mono_ns, seq, tick],
};

const FOREIGN_STAMPS = {
  columns: ['time_s', 'log_time_ns', 'publish_time_ns', 'sequence'],
  read({ bytes }: RawRecord): Stamps {
    const { logTime, publishTime, sequence } = messageFields(bytes);
    return [logTime, publishTime, sequence];
  },
};

const MAX_COLUMNS = 4096;
const WRITTEN_AT_ONCE_BYTES = 256 * 1024;
const NO_CELLS: Cells = { keys: [], write: () => new Uint8Array() };

/** Derived signals alone may take their rows from a channel of any kind. */
function chooseChannel({ source, manifest, channel: asked }: ExportRun, ofSignals: string | undefined) {
  const own = asked === undefined && source.store.channels.find(({ channel }) => channel === ofSignals);
  if (own) return own;
  if (asked === undefined && ofSignals !== undefined)
    throw declined('An agent’s notes have no frames to make rows of', {
      advice: 'Name a channel for the rows too.',
      commandAdvice: 'Name a channel for the rows with --channel.',
    });
  const choices = source.store.channels.filter(({ channel }) => {
    const declared = manifest && findChannel(manifest, channel);
    return !declared || hasKind(declared, 'values');
  });
  const chosen =
    asked === undefined && choices.length === 1
      ? choices[0]
      : choices.find(({ channel }) => channel === asked);
  if (chosen) return chosen;
  const declared = manifest && findChannel(manifest, asked ?? '');
  const fault = declared && faultOf(declared);
  if (fault !== undefined) throw declined(`“${asked}” cannot be decoded`, { detail: fault });
  const kind = source.foreign
    ? { frames: 'messages', channels: 'topics' }
    : { frames: 'JSON frames', channels: 'JSON channels with frames' };
  const names = choices.map(({ channel }) => channel).join(', ');
  throw declined(
    asked === undefined ? 'A CSV holds one channel' : `There are no ${kind.frames} on “${asked}”`,
    {
      detail: names ? `The ${kind.channels} are: ${names}.` : `This source has no ${kind.frames}.`,
      advice: names && 'Choose one of them.',
      commandAdvice: names && 'Name one of them with --channel.',
    },
  );
}

type Chosen = ReturnType<typeof chooseChannel> & { hasPayloads: boolean };

/** One pass over the frames that make rows. Each pass counts what it leaves out, and its progress, anew. */
async function* rowsOf(run: ExportRun, { channel, track, hasPayloads }: Chosen) {
  run.startAgain();
  const cellsOf = cellReader();
  const undecodable = run.source.foreign ? 'messages that cannot be decoded' : 'frames that are not JSON';
  for await (const raw of run.records([track])) {
    const record = decodeRecord(raw);
    const unusable = record.kind === 'frame' ? run.whyUnusable(channel, record) : undefined;
    const view = viewFrame(run.source, channel, record);
    let cells: Cells | undefined;
    if (view && !unusable)
      cells = hasPayloads ? cellsOf(run.declaredAt(channel, view.timeNs), view.frame.payload) : NO_CELLS;
    if (view && cells) yield { raw, view, cells };
    else run.omit(unusable ?? (view?.missingSha256 ? HASH_ONLY : undecodable));
  }
}

/** The keys of the first frame that has any values, or of all frames. */
async function findColumns(run: ExportRun, chosen: Chosen, from: 'first' | 'all'): Promise<string[]> {
  const columns = new Set<string>();
  let lastKeys: string[] | undefined;
  for await (const { cells } of rowsOf(run, chosen)) {
    if (cells.keys !== lastKeys) for (const key of (lastKeys = cells.keys)) columns.add(key);
    if (columns.size > MAX_COLUMNS)
      throw declined(`“${chosen.channel}” is too wide for a CSV`, {
        detail: `It has more than ${MAX_COLUMNS} values.`,
      });
    if (from === 'first' && columns.size > 0) break;
  }
  if (columns.size > 0) return [...columns];
  throw declined(`“${chosen.channel}” has no values to export`, {
    detail: run.notes.join(' ') || 'It has no frames in that range.',
  });
}

function headingsOf(stamps: string[], keys: string[], derived: string[]): string[] {
  function headingOf(valuePath: ValuePath): string {
    const label = plainLabel(valuePath);
    return asText(stamps.includes(label) ? `payload.${label}` : label);
  }
  const paths = keys.map((key) => JSON.parse(`${key}]`) as ValuePath);
  const headings = [...stamps, ...distinctLabels(paths, headingOf), ...derived].map(asText);
  const repeated = derived.map(asText).find((name) => headings.indexOf(name) !== headings.lastIndexOf(name));
  if (repeated !== undefined)
    throw declined(`Two columns would be called “${repeated}”`, { advice: 'Give the signal another name.' });
  return headings;
}

/** A row a frame. Most channels keep the values of their first frame; where a later one has more, it starts again. */
export const writeCsv: Exporter = async (run, path) => {
  const signals = await signalColumns(run, run.derivedSignals);
  const hasPayloads = run.channel !== undefined || signals.channel === undefined;
  const chosen = { ...chooseChannel(run, signals.channel), hasPayloads };
  const stamps = run.source.foreign ? FOREIGN_STAMPS : AWP_STAMPS;

  /** Returns false as soon as a frame has a value with no column. */
  async function write(keys: string[]): Promise<boolean> {
    const known = new Set(keys);
    const headings = headingsOf(stamps.columns, keys, signals.headings);
    const outcome = { isWhole: false };
    async function* pieces() {
      const derivedAt = signals.read(chosen.channel);
      yield stringify([headings]);
      let [parts, bytes, lastKeys] = [[] as Uint8Array[], 0, keys];
      for await (const { raw, view, cells } of rowsOf(run, chosen)) {
        if (cells.keys !== lastKeys && !(lastKeys = cells.keys).every((key) => known.has(key))) return;
        const derived = derivedAt(view.timeNs).map((value) =>
          typeof value === 'string' ? asText(value) : String(value ?? ''),
        );
        for (const part of [
          Buffer.from([(view.timeNs / 1e9).toFixed(9), ...stamps.read(raw, view.frame)].join()),
          cells.write(keys),
          Buffer.from(derived.length > 0 ? `${laterFields(derived)}\n` : '\n'),
        ]) {
          parts.push(part);
          bytes += part.length;
        }
        if (bytes < WRITTEN_AT_ONCE_BYTES) continue;
        yield Buffer.concat(parts);
        [parts, bytes] = [[], 0];
      }
      yield Buffer.concat(parts);
      outcome.isWhole = true;
    }
    await pipeline(pieces, createWriteStream(path));
    return outcome.isWhole;
  }

  const isWhole = await write(hasPayloads ? await findColumns(run, chosen, 'first') : []);
  if (!isWhole) await write(await findColumns(run, chosen, 'all'));
};
