import type { TimeRange } from '../data/time-range.ts';
import { countAtMost } from '../tables/table.ts';
import { BLOCK_FRAMES, blockStart, rowsFrom, type Columns } from './columns.ts';
import type { ChannelFeed } from './feed.ts';
import { GRACE_NS } from './join.ts';
import { Machine } from './machine.ts';
import type { Term } from './terms.ts';

/** Some samples of an expression. Its arrays may be longer than `count`, and hold only until the next are asked for. */
export interface Rows {
  count: number;
  /** How many of them are final. The others may change when another channel's frames of that moment arrive. */
  settled: number;
  /** The number of each in its channel. */
  indexes: Float64Array;
  timeNs: Float64Array;
  plotNs: Float64Array;
  /** One for each element. NaN is a gap. */
  columns: Float64Array[];
}

/** An expression's samples within a range of a source, which may still grow. */
export class Series {
  readonly channel: ChannelFeed;
  /** The channel's frame that it begins with, remembering nothing. */
  readonly start: number;
  readonly #columns: Columns;
  readonly #id: string;
  readonly #terms: Term[];
  readonly #toNs: number;
  /** What the machine remembers at the start of each block, so that reading can begin at any. */
  readonly #checkpoints: number[][] = [[]];
  #idle: Machine | undefined;

  constructor(
    columns: Columns,
    id: string,
    channel: ChannelFeed,
    terms: Term[],
    { fromNs, toNs }: TimeRange,
  ) {
    [this.#columns, this.#id, this.channel, this.#terms, this.#toNs] = [columns, id, channel, terms, toNs];
    this.start = Math.max(channel.firstIndex, channel.countUpTo(Math.ceil(fromNs) - 1));
  }

  get end(): number {
    return this.channel.countUpTo(Math.min(this.#toNs, this.#columns.feed.endNs));
  }

  /** The samples among the channel's frames `[from, to)`. It yields nothing wherever it may be paused. */
  *read(from = this.start, to = this.end): Generator<Rows | undefined, undefined> {
    const [columns, checkpoints, origin] = [this.#columns, this.#checkpoints, blockStart(this.start)];
    const machine = this.#idle ?? new Machine(columns, this.#id, this.#terms);
    this.#idle = undefined;
    const { endNs } = columns.feed;
    let number = Math.max(0, Math.min(checkpoints.length - 1, Math.floor((from - origin) / BLOCK_FRAMES)));
    let isSettled = true;
    machine.restore(checkpoints[number] ?? []);
    for (let at = Math.max(this.start, origin + number * BLOCK_FRAMES); at < to; number++) {
      const stop = Math.min(to, blockStart(at) + BLOCK_FRAMES);
      const block = yield* columns.block(this.#id, this.channel, machine.leaves, at, stop);
      const [first, end] = [block.rowOf(at), block.rowOf(stop)];
      const { timeNs, plotNs } = block.stamps;
      const joined =
        end > first ? yield* machine.run(block, first, end - first, Math.min(endNs, this.#toNs)) : 0;
      const aged =
        first + joined === end ? end : countAtMost(end, (row) => timeNs[row] as number, endNs - GRACE_NS);
      const settled: number = isSettled ? Math.max(first + joined, aged) : first;
      isSettled &&= settled === end;
      if (isSettled && stop % BLOCK_FRAMES === 0 && checkpoints.length === number + 1)
        checkpoints.push(machine.save());
      const shown = Math.min(end, Math.max(first, block.rowOf(from)));
      yield shown === end
        ? undefined
        : {
            count: end - shown,
            settled: Math.max(0, settled - shown),
            indexes: rowsFrom(block.indexes, shown),
            timeNs: rowsFrom(timeNs, shown),
            plotNs: rowsFrom(plotNs, shown),
            columns: machine.outputs.map((values) => rowsFrom(values, shown - first)),
          };
      at = stop;
    }
    this.#idle = machine;
  }
}
