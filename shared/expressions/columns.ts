import { LRUCache } from 'lru-cache';
import { valueAt } from '../base/json.ts';
import { LIMITS } from '../base/limits.ts';
import { countAtMost } from '../tables/table.ts';
import type { ChannelFeed, Feed, Work } from './feed.ts';
import type { Leaf, StampColumn } from './terms.ts';

/** The columns of a block fit a processor's nearest caches. */
export const BLOCK_FRAMES = 1024;
/** In another program's file, each frame may lie in a chunk of its own. */
const FRAMES_PER_PAUSE = 8;

export const blockStart = (index: number) => index - (index % BLOCK_FRAMES);

const newColumn = () => new Float64Array(BLOCK_FRAMES + 1);

/** A channel's frames in `[from, end)`, a row for each that is a sample. */
export class Block {
  count = 0;
  readonly from: number;
  end: number;
  /** Whether the `clockNs` of the frame at `end` has been put after the last row. */
  hasNextClock = false;
  readonly indexes = newColumn();
  readonly stamps = { timeNs: newColumn(), plotNs: newColumn(), clockNs: newColumn() };
  readonly leaves: Map<string, { leaf: Leaf; parentKeys: string[]; values: Float64Array }>;

  constructor(from: number, leaves: Leaf[]) {
    this.from = this.end = from;
    this.leaves = new Map(
      leaves.map((leaf) => [leaf.id, { leaf, parentKeys: leaf.keys.slice(0, -1), values: newColumn() }]),
    );
  }

  column(column: Leaf | StampColumn): Float64Array {
    return typeof column === 'string'
      ? this.stamps[column]
      : (this.leaves.get(column.id)?.values ?? newColumn());
  }

  /** How many rows come before a frame. */
  rowOf(index: number): number {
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
      this.#fill(block, channel, Math.min(to, Math.max(block.end, channel.firstIndex) + FRAMES_PER_PAUSE));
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

  #fill(block: Block, channel: ChannelFeed, to: number): void {
    const { stamps, leaves, indexes } = block;
    let index = Math.max(block.end, channel.firstIndex);
    for (const { timeNs, plotNs, clockNs, json } of channel.read(index, to, leaves.size > 0)) {
      const row = block.count;
      indexes[row] = index++;
      if (Number.isNaN(plotNs)) continue;
      stamps.timeNs[row] = timeNs;
      stamps.plotNs[row] = plotNs;
      stamps.clockNs[row] = clockNs;
      for (const { leaf, parentKeys, values } of leaves.values()) {
        const fits = !leaf.arrayLength || valueAt(valueAt(json, parentKeys), LENGTH) === leaf.arrayLength;
        values[row] = fits ? this.#numberOf(leaf, valueAt(json, leaf.keys)) : NaN;
      }
      block.count += 1;
    }
    [block.end, block.hasNextClock] = [to, false];
  }

  #numberOf({ type }: Leaf, value: unknown): number {
    if (type === 'number') return typeof value === 'number' && Number.isFinite(value) ? value : NaN;
    if (type === 'condition') return typeof value === 'boolean' ? Number(value) : NaN;
    if (typeof value !== 'string') return NaN;
    return this.#codes.get(value) ?? (this.#isDictionaryFull ? NaN : this.#addText(value));
  }
}

const LENGTH = ['length'];
