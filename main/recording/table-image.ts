// A source's tables as one run of bytes: the blocks of their pages, the directory of those, a description in JSON, and
// last the length of the description, the CRC-32 of it and the directory, and a mark.
import { crc32 } from 'node:zlib';
import Type, { type Static } from 'typebox';
import { violations } from '#shared/awp/validation.ts';
import { MIB } from '#shared/base/limits.ts';
import { PRODUCT } from '#shared/base/product.ts';
import { DIRECTORY_ENTRY_BYTES, TablesFault, type PageStore, type SavedPages } from './page-store.ts';
import type { Bytes } from './sink.ts';

export const TABLES_NAME = `${PRODUCT.name}.tables`;
/** Tables of another version are rebuilt. */
const VERSION = 1;
const MARK = 'AWPT';
const ENDING_BYTES = 8 + MARK.length;
const MAX_DESCRIPTION_BYTES = 16 * MIB;

const Count = Type.Integer({ minimum: 0 });
const Description = Type.Object({
  /** The refs of the tables, and of the plot summaries. */
  root: Count,
  signals: Type.Optional(Count),
  blocks: Count,
  /** The studio whose rules made the findings. */
  checkedBy: Type.String(),
  /** What they were made of. The last segment's `bytes` are those before the tables. `carried` is the ref of
   * a list of its context, which stands in for the segments before it once those are deleted.
   */
  recordingId: Type.String(),
  records: Count,
  segments: Type.Array(
    Type.Object({
      fromNs: Type.Number(),
      bytes: Count,
      file: Type.Optional(Type.String()),
      carried: Type.Optional(Count),
    }),
  ),
  /** In the home's cache: what else the reading showed. */
  reading: Type.Optional(Type.Unknown()),
});
export type Description = Static<typeof Description>;

export interface TableImage {
  size: number;
  /** They can be read once, before the source changes. */
  pieces: Iterable<Uint8Array>;
}

export interface SavedTables {
  pages: SavedPages;
  description: Description;
}

export function imageOf(pages: PageStore, save: () => Omit<Description, 'blocks' | 'checkedBy'>): TableImage {
  const { root, directory, storedBytes, blocks } = pages.snapshot(save);
  const facts = {
    version: VERSION,
    blocks: directory.length / DIRECTORY_ENTRY_BYTES,
    checkedBy: PRODUCT.version,
  };
  const description = Buffer.from(JSON.stringify({ ...facts, ...root }));
  const ending = Buffer.alloc(ENDING_BYTES);
  ending.writeUInt32LE(crc32(description, crc32(directory)), ending.writeUInt32LE(description.length));
  ending.write(MARK, 8);
  const last = Buffer.concat([directory, description, ending]);
  function* pieces() {
    yield* blocks;
    yield last;
  }
  return { size: storedBytes + last.length, pieces: pieces() };
}

function parse(text: Buffer): { version?: unknown } | undefined {
  try {
    return JSON.parse(text.toString()) as { version?: unknown } | undefined;
  } catch {
    return undefined;
  }
}

export const endsInImage = (bytes: Bytes, end: number) =>
  end >= ENDING_BYTES && bytes.read(end - MARK.length, MARK.length).toString() === MARK;

/** Opens the image that ends at `end`. Returns nothing for one of another version, and throws if it is damaged. */
export function openImage(bytes: Bytes, end: number, isForeign = true): SavedTables | undefined {
  const readBefore = (at: number, length: number) => {
    if (length > at) throw new TablesFault('they are cut short');
    return bytes.read(at - length, length);
  };
  const ending = readBefore(end, ENDING_BYTES);
  const text = readBefore(end - ENDING_BYTES, Math.min(MAX_DESCRIPTION_BYTES, ending.readUInt32LE()));
  const json = parse(text);
  if (typeof json?.version === 'number' && json.version !== VERSION) return undefined;
  if (violations(Description, json).length > 0) throw new TablesFault('their description is damaged');
  const description = json as Description;
  const directoryEnd = end - ENDING_BYTES - text.length;
  const directory = readBefore(directoryEnd, description.blocks * DIRECTORY_ENTRY_BYTES);
  if (crc32(text, crc32(directory)) !== ending.readUInt32LE(4)) throw new TablesFault('a checksum is wrong');
  let at = directoryEnd - directory.length;
  for (let entry = 0; entry < directory.length; entry += DIRECTORY_ENTRY_BYTES)
    at -= directory.readUInt32LE(entry);
  if (at < 0) throw new TablesFault('they are cut short');
  return { pages: { bytes, at, directory, isForeign }, description };
}

/** Throws unless every block has its checksum. */
export function checkBlocks({ bytes, at: start, directory }: SavedPages): void {
  for (let [entry, at] = [0, start]; entry < directory.length; entry += DIRECTORY_ENTRY_BYTES) {
    const block = bytes.read(at, directory.readUInt32LE(entry));
    if (crc32(block) !== directory.readUInt32LE(entry + 4)) throw new TablesFault('a checksum is wrong');
    at += block.length;
  }
}
