import { newColumn, rowsFrom, type Block, type Columns } from './columns.ts';
import type { Work } from './feed.ts';
import { Join, JOIN_STATE_LENGTH, type JoinedColumn } from './join.ts';
import { KERNELS, MEMORY_KERNELS, STATE_LENGTH, type MemoryKernelName } from './kernels.ts';
import type { Leaf, StampColumn, Term } from './terms.ts';

/** Those of the expression's own channel are pointed at each block in turn. */
interface Register {
  values: Float64Array;
}

const newRegister = (): Register => ({ values: newColumn() });

/** Works out some terms for one block of samples after another. */
export class Machine {
  /** What it needs of the channel that gives the samples. */
  readonly leaves: Leaf[] = [];
  readonly #channel: string;
  readonly #registers = new Map<number, Register>();
  readonly #own: { column: Leaf | StampColumn; register: Register }[] = [];
  readonly #joined = new Map<string, JoinedColumn[]>();
  readonly #joins: Join[] = [];
  readonly #steps: ((count: number) => void)[] = [];
  readonly #states: Float64Array[] = [];
  readonly #outputs: Register[];

  constructor(columns: Columns, channel: string, terms: Term[]) {
    this.#channel = channel;
    this.#outputs = terms.map((term) => this.#registerOf(term));
    for (const [id, outputs] of this.#joined) {
      const other = columns.feed.channel(id);
      if (other)
        this.#joins.push(
          new Join(columns, id, other, outputs, this.#newState(JOIN_STATE_LENGTH + outputs.length)),
        );
    }
  }

  get outputs(): Float64Array[] {
    return this.#outputs.map(({ values }) => values);
  }

  /** All that it remembers of the blocks so far. */
  save(): number[] {
    const saved = [];
    for (const state of this.#states) for (const number of state) saved.push(number);
    return saved;
  }

  /** From no numbers it starts afresh. */
  restore(saved: number[]): void {
    let at = 0;
    for (const state of this.#states) state.set(state.map(() => saved[at++] ?? NaN));
  }

  /** Works out `count` rows from `first` on. Returns how many of them no frame that is yet to come can change. */
  *run(block: Block, first: number, count: number, toNs: number): Work<number> {
    const samples = {
      count,
      timeNs: rowsFrom(block.stamps.timeNs, first),
      clockNs: rowsFrom(block.stamps.clockNs, first),
    };
    let settled = count;
    for (const join of this.#joins) settled = Math.min(settled, yield* join.run(samples, toNs));
    for (const { column, register } of this.#own) register.values = rowsFrom(block.column(column), first);
    for (const step of this.#steps) step(count);
    return settled;
  }

  #newState(length: number): Float64Array {
    const state = new Float64Array(length);
    this.#states.push(state);
    return state;
  }

  #registerOf(term: Term): Register {
    let register = this.#registers.get(term.id);
    if (!register) this.#registers.set(term.id, (register = this.#build(term)));
    return register;
  }

  #build(term: Term): Register {
    switch (term.op) {
      case 'constant':
        return { values: newRegister().values.fill(term.value) };
      case 'column':
        return this.#column(term.channel, term.column);
      case 'clock':
        return this.#column(this.#channel, 'clockNs');
      case 'age':
        return this.#age(term.channel);
      case 'memory': {
        const times = term.args[2];
        const isOwn = term.name === 'rate' && times?.op === 'column' && times.channel === this.#channel;
        const args = term.args.map((arg) => this.#registerOf(arg));
        return this.#remember(isOwn ? 'ownRate' : term.name, args, term.seconds);
      }
      case 'kernel': {
        const [out, kernel] = [newRegister(), KERNELS[term.name]];
        const [a = out, b = a, c = a] = term.args.map((arg) => this.#registerOf(arg));
        this.#steps.push((count) => kernel(out.values, count, a.values, b.values, c.values));
        return out;
      }
    }
  }

  #column(channel: string, column: Leaf | StampColumn): Register {
    if (channel !== this.#channel) {
      const register = newRegister();
      this.#joined.set(channel, [
        ...(this.#joined.get(channel) ?? []),
        { column, out: register.values.fill(NaN) },
      ]);
      return register;
    }
    const register = { values: new Float64Array() };
    this.#own.push({ column, register });
    if (typeof column !== 'string') this.leaves.push(column);
    return register;
  }

  /** The expression's own channel is always new, so its age is that which the frame before had reached. */
  #age(channel: string): Register {
    const now = this.#column(this.#channel, 'clockNs');
    if (channel === this.#channel) return this.#remember('interval', [now], 0);
    const [out, captured] = [newRegister(), this.#column(channel, 'clockNs')];
    const second = newRegister().values.fill(1e9);
    this.#steps.push((count) => {
      KERNELS.subtract(out.values, count, now.values, captured.values);
      KERNELS.divide(out.values, count, out.values, second);
    });
    return out;
  }

  #remember(name: MemoryKernelName, args: Register[], seconds: number): Register {
    const [out, state, spanNs] = [newRegister(), this.#newState(STATE_LENGTH), Math.round(seconds * 1e9)];
    const [a = out, b = a, c = a] = args;
    this.#steps.push((count) =>
      MEMORY_KERNELS[name](out.values, count, [a.values, b.values, c.values], state, spanNs),
    );
    return out;
  }
}
