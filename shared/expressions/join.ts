import { BLOCK_FRAMES, blockStart, type Block, type Columns } from './columns.ts';
import type { ChannelFeed, Work } from './feed.ts';
import type { Leaf, StampColumn } from './terms.ts';

/** A frame counts for a sample if it arrives within this time after it. A live session then reads as its recording will. */
export const GRACE_NS = 1e9;

/** The state has the next frame, the clock of the latest, and then that frame's value for each column. */
export const JOIN_STATE_LENGTH = 2;

/** The times of the samples. `clockNs` has one more, that of the next sample. */
export interface SampleTimes {
  count: number;
  timeNs: Float64Array;
  clockNs: Float64Array;
}

export interface JoinedColumn {
  column: Leaf | StampColumn;
  out: Float64Array;
}

/** Gives each sample another channel's latest frame by capture time, whichever of the two arrived first. */
export class Join {
  readonly #columns: Columns;
  readonly #id: string;
  readonly #channel: ChannelFeed;
  readonly #outputs: JoinedColumn[];
  readonly #leaves: Leaf[];
  readonly #state: Float64Array;
  /** For each sample, a row of the block, or −1 for a frame of an earlier one. */
  readonly #picks = new Int32Array(BLOCK_FRAMES);
  #row = 0;
  #pick = -1;

  constructor(
    columns: Columns,
    id: string,
    channel: ChannelFeed,
    outputs: JoinedColumn[],
    state: Float64Array,
  ) {
    [this.#columns, this.#id, this.#channel] = [columns, id, channel];
    [this.#outputs, this.#state] = [outputs, state];
    this.#leaves = outputs.flatMap(({ column }) => (typeof column === 'string' ? [] : column));
  }

  /** Fills the columns from the frames that arrived by `toNs`. Returns how many samples no later frame can change. */
  *run(samples: SampleTimes, toNs: number): Work<number> {
    const [channel, state, { count, timeNs }] = [this.#channel, this.#state, samples];
    if (Number.isNaN(state[0])) state.set([channel.latestAt((timeNs[0] as number) - GRACE_NS), -Infinity]);
    const end = channel.countUpTo(Math.min(toNs, (timeNs[count - 1] as number) + GRACE_NS));
    let done = 0;
    for (let from = Math.max(state[0] as number, channel.firstIndex); done < count && from < end;) {
      const to = Math.min(end, blockStart(from) + BLOCK_FRAMES);
      const block = yield* this.#columns.block(this.#id, channel, this.#leaves, from, to);
      const rows = block.rowOf(to);
      this.#row = block.rowOf(from);
      const reached = this.#match(samples, done, block, rows);
      this.#gather(block, done, reached);
      state[0] = from = this.#row < rows ? (block.indexes[this.#row] as number) : to;
      done = reached;
    }
    this.#outputs.forEach(({ out }, at) => out.fill(state[JOIN_STATE_LENGTH + at] as number, done, count));
    return done;
  }

  /** Picks rows for the samples from `start` on, until the block runs out. Returns where that was. */
  #match({ count, timeNs, clockNs }: SampleTimes, start: number, { stamps }: Block, rows: number): number {
    const picks = this.#picks;
    const { timeNs: times, clockNs: clocks } = stamps;
    let row = this.#row;
    let pick = -1;
    let at = start;
    let latestNs = this.#state[1] as number;
    for (; at < count; at++) {
      const nowNs = clockNs[at] as number;
      const deadlineNs = (timeNs[at] as number) + GRACE_NS;
      while (row < rows && (clocks[row] as number) <= nowNs && (times[row] as number) <= deadlineNs) {
        const capturedNs = clocks[row] as number;
        // A frame that was overtaken is not the latest.
        if (capturedNs >= latestNs) {
          latestNs = capturedNs;
          pick = row;
        }
        row += 1;
        // A reset in lockstep repeats a stamp on every channel. Such frames pair off in their order.
        if (capturedNs === nowNs && clockNs[at + 1] === nowNs) break;
      }
      if (row === rows && !(latestNs === nowNs && clockNs[at + 1] === nowNs && pick === row - 1)) break;
      picks[at] = pick;
    }
    this.#row = row;
    this.#pick = pick;
    this.#state[1] = latestNs;
    return at;
  }

  #gather(block: Block, from: number, to: number): void {
    this.#outputs.forEach(({ column, out }, number) => {
      const [values, slot] = [block.column(column), JOIN_STATE_LENGTH + number];
      gather(out, values, this.#picks, from, to, this.#state[slot] as number);
      if (this.#pick >= 0) this.#state[slot] = values[this.#pick] as number;
    });
  }
}

function gather(
  out: Float64Array,
  values: Float64Array,
  picks: Int32Array,
  from: number,
  to: number,
  held: number,
) {
  let at = from;
  for (; at < to && (picks[at] as number) < 0; at++) out[at] = held;
  for (; at + 1 < to; at += 2) {
    out[at] = values[picks[at] as number] as number;
    out[at + 1] = values[picks[at + 1] as number] as number;
  }
  if (at < to) out[at] = values[picks[at] as number] as number;
}
