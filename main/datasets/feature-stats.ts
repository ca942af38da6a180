// The statistics that a policy normalizes its inputs with.
import { percentile } from '#shared/expressions/aggregates.ts';

const QUANTILES = { q01: 0.01, q10: 0.1, q50: 0.5, q90: 0.9, q99: 0.99 };
/** Past this many values, quantiles are those of an even sample of them. */
const MOST_KEPT = 2 ** 14;

export const STATS = ['min', 'max', 'mean', 'std', 'q01', 'q10', 'q50', 'q90', 'q99'] as const;

/** Of one element of a feature, in memory that does not grow. */
class ElementStats {
  #count = 0;
  #mean = 0;
  #squares = 0;
  #min = Infinity;
  #max = -Infinity;
  #kept: number[] = [];
  #stride = 1;

  add(values: ArrayLike<number>): void {
    for (let at = 0; at < values.length; at++) {
      const value = values[at] as number;
      if (this.#count % this.#stride === 0 && this.#kept.push(value) === MOST_KEPT) {
        this.#kept = this.#kept.filter((_, index) => index % 2 === 0);
        this.#stride *= 2;
      }
      const change = value - this.#mean;
      this.#mean += change / ++this.#count;
      this.#squares += change * (value - this.#mean);
      if (value < this.#min) this.#min = value;
      if (value > this.#max) this.#max = value;
    }
  }

  get figures(): Record<string, number> {
    const sorted = Float64Array.from(this.#kept).sort();
    return {
      ...{ min: this.#min, max: this.#max, mean: this.#mean, std: Math.sqrt(this.#squares / this.#count) },
      ...Object.fromEntries(Object.entries(QUANTILES).map(([name, at]) => [name, percentile(sorted, at)])),
    };
  }
}

export class FeatureStats {
  readonly #elements: ElementStats[] = [];
  #frames = 0;

  /** A column for each element. A picture's elements are its colours, with many values a frame. */
  add(columns: ArrayLike<number>[], frames: number): this {
    for (const [at, column] of columns.entries()) (this.#elements[at] ??= new ElementStats()).add(column);
    this.#frames += frames;
    return this;
  }

  /** As LeRobot keeps them: a list for each statistic, which for a picture has the shape 3×1×1. */
  figures(isPicture: boolean): Record<string, unknown> {
    const all = this.#elements.map(({ figures }) => figures);
    const listOf = (stat: string) => all.map(({ [stat]: value }) => (isPicture ? [[value]] : value));
    return { ...Object.fromEntries(STATS.map((stat) => [stat, listOf(stat)])), count: [this.#frames] };
  }
}
