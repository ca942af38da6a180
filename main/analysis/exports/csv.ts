import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { stringify } from 'csv-stringify';
import { isLosslessNumber, parse } from 'lossless-json';
import { findChannel } from '#shared/awp/manifest.ts';
import { distinctLabels, plainLabel, type ValuePath } from '#shared/base/path-labels.ts';
import { declined } from '#shared/base/problem.ts';
import { hasKind, valuesAsJson } from '#shared/codecs/registry.ts';
import { decodeRecord } from '../../recording/entry-codec.ts';
import { viewFrame } from '../queries/frames.ts';
import { HASH_ONLY, type Exporter, type ExportRun } from './export-run.ts';

const STAMP_COLUMNS = ['time_s', 'ts_mono_ns', 'seq', 'tick'];
const MAX_COLUMNS = 4096;

/** A spreadsheet would run such text as a formula. Numbers do not come through here, so `-1` stays a number. */
const asText = (text: string) => (/^[=+\-@\t\r＝＋－＠]/.test(text) ? `'${text}` : text);

function chooseChannel({ source, manifest, channel: asked }: ExportRun) {
  const choices = source.store.channels.filter(({ channel }) => {
    const declared = manifest && findChannel(manifest, channel);
    return !declared || hasKind(declared, 'values');
  });
  const chosen =
    asked === undefined && choices.length === 1
      ? choices[0]
      : choices.find(({ channel }) => channel === asked);
  if (chosen) return chosen;
  const names = choices.map(({ channel }) => channel).join(', ');
  throw declined(asked === undefined ? 'A CSV holds one channel' : `There are no JSON frames on “${asked}”`, {
    detail: names ? `The JSON channels with frames are: ${names}.` : 'This source has no JSON frames.',
    advice: names && 'Choose one of them.',
    commandAdvice: names && 'Name one of them with --channel.',
  });
}

type Cells = Map<string, string>;

/** Adds a cell for each leaf. Its key is the leaf's path as JSON, less the closing bracket. */
function flatten(value: unknown, key: string, cells: Cells): Cells {
  if (isLosslessNumber(value) || typeof value === 'boolean') return cells.set(key, String(value));
  if (typeof value === 'string') return cells.set(key, asText(value));
  const prefix = key === '[' ? key : `${key},`;
  if (Array.isArray(value)) value.forEach((item, index) => flatten(item, `${prefix}${index}`, cells));
  else
    for (const [name, item] of Object.entries(value ?? {}))
      flatten(item, prefix + JSON.stringify(name), cells);
  return cells;
}

function headingOf(path: ValuePath): string {
  const label = plainLabel(path);
  return asText(STAMP_COLUMNS.includes(label) ? `payload.${label}` : label);
}

/** A row a frame. The first pass finds the columns, since a later frame may have values that the first lacks. */
export const writeCsv: Exporter = async (run, path) => {
  const { channel, track } = chooseChannel(run);
  async function* frames(number: number) {
    for await (const raw of run.records([track], { number, of: 2 })) {
      const record = decodeRecord(raw);
      const unusable = record.kind === 'frame' ? run.whyUnusable(channel, record) : undefined;
      const view = viewFrame(run.source, channel, record);
      const text =
        view && !unusable && valuesAsJson(run.declaredAt(channel, view.timeNs), view.frame.payload);
      if (text) {
        const value = parse(text, null, {
          onDuplicateKey: ({ newValue }) => newValue,
        });
        yield { view, cells: flatten(value, '[', new Map()) };
      } else if (number === 0) {
        run.omit(unusable ?? (view?.missingSha256 ? HASH_ONLY : 'frames that are not JSON'));
      }
    }
  }

  const columns = new Set<string>();
  for await (const { cells } of frames(0)) {
    for (const key of cells.keys()) columns.add(key);
    if (columns.size > MAX_COLUMNS)
      throw declined(`“${channel}” is too wide for a CSV`, {
        detail: `It has more than ${MAX_COLUMNS} values.`,
      });
  }
  if (columns.size === 0)
    throw declined(`“${channel}” has no values to export`, {
      detail: run.notes.join(' ') || 'It has no frames in that range.',
    });

  async function* rows() {
    const paths = [...columns].map((key) => JSON.parse(`${key}]`) as ValuePath);
    yield [...STAMP_COLUMNS, ...distinctLabels(paths, headingOf).map(asText)];
    for await (const { view, cells } of frames(1)) {
      const { ts_mono_ns, seq, tick } = view.frame;
      yield [
        (view.timeNs / 1e9).toFixed(9),
        ts_mono_ns,
        seq,
        tick,
        ...[...columns].map((key) => cells.get(key)),
      ];
    }
  }
  await pipeline(rows, stringify(), createWriteStream(path));
};
