// An expression once its names are known: a graph of operations on columns of numbers. NaN is a missing value,
// a condition is 0 or 1, and a text is its number in a dictionary.
import { inFigures, LimitError, LIMITS } from '../base/limits.ts';
import { KERNELS, SPARE_ROWS, type KernelName, type MemoryKernelName } from './kernels.ts';

export type ValueType = 'number' | 'condition' | 'text';

/** One value of a channel's payloads. */
export interface Leaf {
  id: string;
  keys: string[];
  type: ValueType;
  /** Set if it was taken as part of a whole array, and so is missing wherever that has another length. */
  arrayLength?: number;
}

export type StampColumn = 'timeNs' | 'plotNs' | 'clockNs';

type Operation =
  | { op: 'constant'; value: number }
  | { op: 'column'; channel: string; column: Leaf | StampColumn }
  /** The `clockNs` of the expression's own samples. */
  | { op: 'clock' }
  | { op: 'age'; channel: string }
  | { op: 'kernel'; name: KernelName; args: Term[] }
  | { op: 'memory'; name: MemoryKernelName; args: Term[]; seconds: number };

export type Term = Operation & { id: number };

/** A scalar has one term, and a vector one for each element. */
export interface Value {
  type: ValueType;
  terms: Term[];
  /** Set for a vector: what each element is called. */
  elements?: string[];
  unit?: string;
  /** The first channel that it names, which gives it its samples. A constant has none. */
  channel?: string;
  /** For a constant that was found in a source: the time of the sample that decided it. */
  momentNs?: number;
  /** Set for the literal `null`, which fits any type. */
  isNull?: true;
}

/** Makes each distinct term once, and works out those that are constant. */
export class Terms {
  /** How far back the terms remember. */
  memoryNs = 0;
  readonly #known = new Map<string, Term>();

  get constants(): number[] {
    return [...this.#known.values()].flatMap((term) => (term.op === 'constant' ? term.value : []));
  }

  constant(value: number): Term {
    return this.#make(`=${value}`, { op: 'constant', value });
  }

  column(channel: string, column: Leaf | StampColumn): Term {
    const name = typeof column === 'string' ? column : column.id;
    return this.#make(JSON.stringify([channel, name]), { op: 'column', channel, column });
  }

  clock(): Term {
    return this.#make('clock', { op: 'clock' });
  }

  age(channel: string): Term {
    return this.#make(`age ${channel}`, { op: 'age', channel });
  }

  apply(name: KernelName, ...args: Term[]): Term {
    const constants = args.flatMap((arg) =>
      arg.op === 'constant' ? [new Float64Array(SPARE_ROWS).fill(arg.value)] : [],
    );
    if (constants.length < args.length)
      return this.#make(`${name} ${args.map(({ id }) => id).join()}`, { op: 'kernel', name, args });
    const out = new Float64Array(SPARE_ROWS);
    const [a = out, b = a, c = a] = constants;
    KERNELS[name](out, 1, a, b, c);
    return this.constant(out[0] ?? NaN);
  }

  remember(name: MemoryKernelName, seconds: number, ...args: Term[]): Term {
    const key = `${name} ${seconds} ${args.map(({ id }) => id).join()}`;
    return this.#make(key, { op: 'memory', name, args, seconds });
  }

  #make(key: string, operation: Operation): Term {
    let term = this.#known.get(key);
    if (term) return term;
    if (this.#known.size >= LIMITS.expressionOperations)
      throw new LimitError(
        `An expression takes at most ${inFigures(LIMITS.expressionOperations)} operations a sample`,
      );
    this.#known.set(key, (term = { ...operation, id: this.#known.size }));
    return term;
  }
}
