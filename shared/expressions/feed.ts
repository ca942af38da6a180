// What an expression reads. A source is one feed, and a script's live link is another.

export interface Sample {
  /** When it arrived, as a time of the source. It ascends, and never repeats. */
  timeNs: number;
  /** Its place on the plot axis. NaN for a frame that is no sample, such as a delta. */
  plotNs: number;
  /** When it was captured, on an axis that all channels share and that no clock correction bends. */
  clockNs: number;
  json: unknown;
  /** The size of its payload, where that tells how long it took to read. */
  bytes?: number;
}

/** A channel's frames, numbered from 0. It may grow, and lose its oldest. */
export interface ChannelFeed {
  schema?: unknown;
  firstIndex: number;
  length: number;
  /** How many frames have arrived by a time. */
  countUpTo(timeNs: number): number;
  /** The last sample to have arrived by a time, or else `firstIndex`. */
  latestAt(timeNs: number): number;
  /** With `transient`, a sample's value may be written over by the next. */
  read(from: number, to: number, withValues: boolean | 'transient'): Iterable<Sample>;
}

export interface Feed {
  /** The time up to which everything has arrived. */
  endNs: number;
  /** Those that have frames, and those that are only declared. */
  channelIds: string[];
  /** Undefined until it has a frame. */
  channel(id: string): ChannelFeed | undefined;
  plotNsAt(timeNs: number): number;
}

/** Long work, which yields wherever it may be paused. */
export type Work<Result> = Generator<undefined, Result>;

/** Does all of the work now. */
export function finish<Result>(work: Work<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

/** Does at least one step, and returns whether the work is done. */
export function workWhile(work: Work<void>, hasTime: () => boolean): boolean {
  while (!work.next().done) if (!hasTime()) return false;
  return true;
}
