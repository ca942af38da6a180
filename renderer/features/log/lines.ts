import type { Channel } from '#shared/awp/schemas/manifest.ts';
import type { FrameView } from '#shared/api/queries.ts';
import { isObject } from '#shared/base/json.ts';
import { messageOf } from '#shared/base/problem.ts';
import type { LogEntry } from '#shared/codecs/kinds/log.ts';
import { decoderOf, hasKind } from '#shared/codecs/registry.ts';

const LINE_CHARACTERS = 2000;
const MAX_BATCH_LINES = 200;
const PROSE_KEYS = ['message', 'text'];

export interface Line {
  key: string;
  captureNs: number;
  text: string;
  /** Absent where the frame is not JSON; `text` then says why. */
  value?: unknown;
  level?: LogEntry['level'];
  /** How many times it came in a row. */
  count: number;
}

const print = (value: unknown) =>
  typeof value === 'string' || typeof value === 'bigint'
    ? String(value)
    : JSON.stringify(value, (_, part: unknown) => (typeof part === 'bigint' ? String(part) : part));

/** An event's own sentence comes first, if it has one. */
function describe(event: unknown): string {
  if (!isObject(event)) return print(event);
  const fields = Object.entries(event).map(([key, field]) => ({
    key,
    text: print(field),
  }));
  const prose = fields.find(({ key }) => PROSE_KEYS.includes(key));
  return [prose?.text, ...fields.filter((field) => field !== prose).map(({ key, text }) => `${key}: ${text}`)]
    .filter(Boolean)
    .join('  ');
}

/** A frame is one event, unless it is only a list of objects: a channel with a steady rate sends its events so. */
function eventsOf(value: unknown): unknown[] {
  const [batch, ...others] = isObject(value) ? Object.values(value) : [value];
  const isBatch =
    others.length === 0 && Array.isArray(batch) && batch.length <= MAX_BATCH_LINES && batch.every(isObject);
  return isBatch ? batch : [value];
}

export function readLines(channel: Channel, { timeNs, captureNs, frame, isDelta }: FrameView): Line[] {
  const line = (index: number, text: string, value?: unknown) => ({
    key: `${timeNs}/${index}`,
    captureNs,
    text: (isDelta ? 'Delta: ' : '') + text.slice(0, LINE_CHARACTERS),
    value,
    count: 1,
  });
  try {
    const values = decoderOf(channel, 'values')(frame.payload, { isExact: true });
    const entry = hasKind(channel, 'log') && decoderOf(channel, 'log')(frame.payload);
    if (entry)
      return [
        { ...line(0, [entry.name, entry.text].filter(Boolean).join('  '), values), level: entry.level },
      ];
    return eventsOf(values).map((event, index) => line(index, describe(event), event));
  } catch (error) {
    return [line(0, `${hasKind(channel, 'log') ? 'Not decoded' : 'Not JSON'}: ${messageOf(error)}`)];
  }
}

/** A channel that repeats its state would bury its changes, so equal lines in a row are one. */
export function foldRepeats(lines: Line[]): Line[] {
  const folded: Line[] = [];
  for (const line of lines) {
    const last = folded.at(-1);
    if (last?.text === line.text && last.level === line.level) last.count += 1;
    else folded.push({ ...line });
  }
  return folded;
}
