// A payload's values as the cells of a CSV row. Numbers keep every digit that they were sent with.
import { stringify } from 'csv-stringify/sync';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { tryDecodeJson } from '#shared/codecs/json.ts';
import { Template } from '#shared/codecs/json-template.ts';
import { hasKind, isJsonText, tryDecode } from '#shared/codecs/registry.ts';

const COMMA = 0x2c;

/** A spreadsheet would run such text as a formula. Numbers do not come through here, so `-1` stays a number. */
export const asText = (text: string) => (/^[=+\-@\t\r＝＋－＠]/.test(text) ? `'${text}` : text);

/** Fields as CSV, each after a comma. */
export const laterFields = (fields: string[]) => stringify([['', ...fields]], { eof: false });

/** The leaves of a value, by their paths as JSON, less the closing bracket. */
function flatten(value: unknown, key: string, leaves: Map<string, unknown>): Map<string, unknown> {
  if (typeof value !== 'object') return value === undefined ? leaves : leaves.set(key, value);
  const prefix = key === '[' ? key : `${key},`;
  if (Array.isArray(value)) value.forEach((item, index) => flatten(item, `${prefix}${index}`, leaves));
  else
    for (const [name, item] of Object.entries(value ?? {}))
      flatten(item, prefix + JSON.stringify(name), leaves);
  return leaves;
}

const fieldOf = (leaf: unknown = '') => (typeof leaf === 'string' ? asText(leaf) : String(leaf));

export interface Cells {
  /** The same list for as long as the payloads have the same values. */
  keys: string[];
  /** Those of the columns, each after a comma. */
  write(columns: string[]): Uint8Array;
}

/** JSON payloads that differ only in their numbers. A row is then made by copying those. */
class JsonCells implements Cells {
  readonly keys: string[];
  readonly #template: Template;
  readonly #leaves: Map<string, unknown>;
  #payload: Uint8Array;
  /** For each column, which of the payload's numbers it has, or else its field. */
  #fields: (number | Buffer)[] | undefined;
  #textBytes = 0;

  constructor(payload: Uint8Array) {
    this.#template = new Template(payload);
    this.#leaves = flatten(this.#template.value, '[', new Map());
    this.keys = [...this.#leaves.keys()];
    this.#payload = payload;
  }

  take(payload: Uint8Array): boolean {
    this.#payload = payload;
    return this.#template.fits(payload);
  }

  write(columns: string[]): Uint8Array {
    const fields = (this.#fields ??= columns.map((key) => {
      const leaf = this.#leaves.get(key);
      const field = typeof leaf === 'number' ? leaf : Buffer.from(laterFields([fieldOf(leaf)]));
      this.#textBytes += typeof field === 'number' ? 1 : field.length;
      return field;
    }));
    const payload = this.#payload;
    const spans = this.#template.spans;
    const row = Buffer.allocUnsafe(payload.length + this.#textBytes);
    let length = 0;
    for (const field of fields) {
      if (typeof field !== 'number') length += field.copy(row, length);
      else {
        row[length++] = COMMA;
        const end = spans[2 * field + 1] as number;
        for (let at = spans[2 * field] as number; at < end; at++) row[length++] = payload[at] as number;
      }
    }
    return row.subarray(0, length);
  }
}

/** The cells hold until the next payload is read. It gives nothing for one that cannot be decoded. */
export function cellReader(): (channel: Channel | undefined, payload: Uint8Array) => Cells | undefined {
  let last: JsonCells | undefined;
  return (channel, payload) => {
    if (channel && hasKind(channel, 'values') && !isJsonText(channel)) {
      const values = tryDecode(channel, 'values', payload, { isExact: true });
      if (values === undefined) return undefined;
      const leaves = flatten(values, '[', new Map());
      return {
        keys: [...leaves.keys()],
        write: (columns) => Buffer.from(laterFields(columns.map((key) => fieldOf(leaves.get(key))))),
      };
    }
    if (last?.take(payload)) return last;
    last = tryDecodeJson(payload) === undefined ? undefined : new JsonCells(payload);
    return last?.take(payload) ? last : undefined;
  };
}
