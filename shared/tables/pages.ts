import type { Static, TSchema } from 'typebox';

/** Where tables keep what they do not hold in memory. What is written gets a number, its ref, and never changes. */
export interface Pages {
  write(content: Uint8Array | string): number;
  readBytes(ref: number): Uint8Array;
  readText(ref: number): string;
  /** They are not to be changed. */
  readNumbers(ref: number): Float64Array;
  /** Whether it came from a file, so that it may be anything. */
  isForeign(ref: number): boolean;
  /** Gives up on them, unless the value fits. */
  checked<Schema extends TSchema>(schema: Schema, value: unknown): Static<Schema>;
  /** Gives up on tables that came from a file. */
  reject(reason: string): never;
}

export function readJson<Schema extends TSchema>(pages: Pages, schema: Schema, ref: number): Static<Schema> {
  const text = pages.readText(ref);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    pages.reject('a value is not JSON');
  }
  return pages.isForeign(ref) ? pages.checked(schema, value) : (value as Static<Schema>);
}
