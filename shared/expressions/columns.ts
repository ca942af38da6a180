import { LRUCache } from 'lru-cache';
import { toPointer, valueAt } from '../base/json.ts';
import { LIMITS } from '../base/limits.ts';
import { countAtMost } from '../tables/table.ts';
import type { ChannelFeed, Feed, Work } from './feed.ts';
import { SPARE_ROWS } from './kernels.ts';
import type { Leaf, StampColumn } from './terms.ts';

/** The columns of a block fit a processor's nearest caches. */
export const BLOCK_FRAMES = 1024;
const BETWEEN_PAUSES = { frames: 256, bytes: 64 * 1024 };
/** For a frame of unknown size. In another program's file, each may lie in a chunk of its own. */
const ASSUMED_BYTES = BETWEEN_PAUSES.bytes / 8;

export const blockStart = (index: number) => index - (index % BLOCK_FRAMES);

export const newColumn = () => new Float64Array(BLOCK_FRAMES + SPARE_ROWS);

export const rowsFrom = (column: Float64Array, row: number) => (row === 0 ? column : column.subarray(row));

/** A leaf's column. `index` is −1 unless its last key can number an array's element. */
function cellOf(leaf: Leaf) {
  const lastKeys = leaf.keys.slice(-1);
  const index = /^(0|[1-9]\d{0,8})$/.test(lastKeys.join()) ? Number(lastKeys[0]) : -1;
  return { leaf, lastKeys, index, values: newColumn() };
}
type Cell = ReturnType<typeof cellOf>;

/** A channel's frames in `[from, end)`, a row for each that is a sample. */
export class Block {
  count = 0;
  readonly from: number;
  end: number;
  /** Whether the `clockNs` of the frame at `end` has been put after the last row. */
  hasNextClock = false;
  readonly indexes = newColumn();
  readonly stamps = { timeNs: newColumn(), plotNs: newColumn(), clockNs: newColumn() };
  readonly leaves: Map<string, Cell>;
  /** The leaves by the value that holds them, which is looked up once for them all. */
  readonly parents: { keys: string[]; cells: Cell[] }[];

  constructor(from: number, leaves: Leaf[]) {
    this.from = this.end = from;
    this.leaves = new Map(leaves.map((leaf) => [leaf.id, cellOf(leaf)]));
    const parents = new Map<string, Block['parents'][number]>();
    for (const cell of this.leaves.values()) {
      const keys = cell.leaf.keys.slice(0, -1);
      const parent = parents.get(toPointer(keys)) ?? { keys, cells: [] };
      parents.set(toPointer(keys), parent);
      parent.cells.push(cell);
    }
    this.parents = [...parents.values()];
  }

  column(column: Leaf | StampColumn): Float64Array {
    return typeof column === 'string'
      ? this.stamps[column]
      : (this.leaves.get(column.id)?.values ?? newColumn());
  }

  /** How many rows come before a frame. */
  rowOf(index: number): number {
    const hasGaps = this.count < this.end - this.from;
    if (!hasGaps) return Math.max(0, Math.min(this.count, index - this.from));
    return countAtMost(this.count, (row) => this.indexes[row] as number, index - 1);
  }
}

/** A feed's payloads as columns of numbers. A frame is parsed once for all the leaves that are wanted of its channel. */
export class Columns {
  readonly feed: Feed;
  readonly #blocks: LRUCache<string, Block>;
  readonly #wanted = new Map<string, Map<string, Leaf>>();
  readonly #texts: string[] = [];
  readonly #codes = new Map<string, number>();
  #textCharacters = 0;

  constructor(feed: Feed, cacheBytes: number) {
    this.feed = feed;
    this.#blocks = new LRUCache({
      maxSize: cacheBytes,
      sizeCalculation: ({ leaves, indexes }) => (4 + leaves.size) * (indexes.byteLength + 200),
    });
  }

  want(channel: string, leaf: Leaf): void {
    const wanted = this.#wanted.get(channel) ?? new Map<string, Leaf>();
    if (wanted.size > LIMITS.vectorElements) wanted.clear();
    this.#wanted.set(channel, wanted.set(leaf.id, leaf));
  }

  /** For a text that an expression spells out, which is known however many others there are. */
  codeOfLiteral(text: string): number {
    if (this.#isDictionaryFull && !this.#codes.has(text)) this.#blocks.clear();
    return this.#codes.get(text) ?? this.#addText(text);
  }

  textOf(code: number): string | undefined {
    return this.#texts[code];
  }

  /** A block that has frames `[from, to)`, which lie within one, and perhaps more. */
  *block(id: string, channel: ChannelFeed, leaves: Leaf[], from: number, to: number): Work<Block> {
    const key = `${blockStart(from)} ${id}`;
    const held = this.#blocks.get(key);
    let block =
      held && held.from <= from && leaves.every((leaf) => held.leaves.has(leaf.id)) ? held : undefined;
    if (!block) {
      const wanted = leaves.length > 0 ? [...(this.#wanted.get(id)?.values() ?? []), ...leaves] : [];
      this.#blocks.set(
        key,
        (block = new Block(from, [...new Map(wanted.map((each) => [each.id, each])).values()])),
      );
    }
    while (block.end < to) {
      // What was read may no longer hold after a pause.
      this.#fill(
        block,
        channel,
        Math.min(to, Math.max(block.end, channel.firstIndex) + BETWEEN_PAUSES.frames),
      );
      yield;
    }
    if (!block.hasNextClock) {
      const [next] = channel.read(block.end, block.end + 1, false);
      block.stamps.clockNs[block.count] = next?.clockNs ?? NaN;
      block.hasNextClock = next !== undefined;
    }
    return block;
  }

  get #isDictionaryFull(): boolean {
    return this.#textCharacters > LIMITS.expressionTextCharacters;
  }

  #addText(text: string): number {
    // An entry costs about as much as a text of this length.
    this.#textCharacters += text.length + 64;
    this.#codes.set(text, this.#texts.length);
    return this.#texts.push(text) - 1;
  }

  /** It stops early once it has read enough for a pause. */
  #fill(block: Block, channel: ChannelFeed, to: number): void {
    const { stamps, parents, indexes } = block;
    let [index, end, bytes] = [Math.max(block.end, channel.firstIndex), to, 0];
    for (const sample of channel.read(index, to, parents.length > 0 && 'transient')) {
      const row = block.count;
      indexes[row] = index++;
      if (!Number.isNaN(sample.plotNs)) {
        stamps.timeNs[row] = sample.timeNs;
        stamps.plotNs[row] = sample.plotNs;
        stamps.clockNs[row] = sample.clockNs;
        for (const { keys, cells } of parents) this.#fillRow(cells, row, valueAt(sample.json, keys));
        block.count += 1;
      }
      bytes += sample.bytes ?? ASSUMED_BYTES;
      if (bytes < BETWEEN_PAUSES.bytes) continue;
      end = index;
      break;
    }
    [block.end, block.hasNextClock] = [end, false];
  }

  #fillRow(cells: Cell[], row: number, parent: unknown): void {
    const items: unknown[] | undefined = Array.isArray(parent) ? parent : undefined;
    for (const { leaf, lastKeys, index, values } of cells) {
      const value = items && index >= 0 ? items[index] : valueAt(parent, lastKeys);
      values[row] =
        !leaf.arrayLength || items?.length === leaf.arrayLength ? this.#numberOf(leaf, value) : NaN;
    }
  }

  #numberOf({ type }: Leaf, value: unknown): number {
    if (type === 'number') return typeof value === 'number' && Number.isFinite(value) ? value : NaN;
    if (type === 'condition') return typeof value === 'boolean' ? Number(value) : NaN;
    if (typeof value !== 'string') return NaN;
    return this.#codes.get(value) ?? (this.#isDictionaryFull ? NaN : this.#addText(value));
  }
}
