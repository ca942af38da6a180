import Type, { type Static, type TSchema } from 'typebox';
import { asJson, History, type Encoding } from './history.ts';
import { readJson, type Pages } from './pages.ts';
import { Table } from './table.ts';

const Count = Type.Integer({ minimum: 0 });
const pairs = <First extends TSchema, Second extends TSchema>(first: First, second: Second) =>
  Type.Array(
    Type.Unsafe<[Static<First>, Static<Second>]>({
      type: 'array',
      prefixItems: [first, second],
      minItems: 2,
    }),
  );

const Part = Type.Partial(
  Type.Object({
    table: Type.Object({ columns: Type.Array(Type.String()), rows: Count, pages: Type.Array(Count) }),
    held: pairs(Count, Count),
    json: Type.Unknown(),
    /** As text, since JSON has no NaN. */
    numbers: pairs(Type.String(), Type.String()),
    group: Count,
  }),
);
type Part = Static<typeof Part>;
const EMPTY: Part = {};
const Parts = pairs(Type.String(), Part);

/**
 * Named tables, and groups of them. Whatever keeps its state here can be saved, and is the same again when it is
 * constructed on the saved tables. The names and the columns are part of the stored format.
 */
export class Tables {
  readonly pages: Pages;
  readonly #isForeign: boolean;
  /** Each part, as it was saved or as the function that saves it. */
  readonly #parts: Map<string, Part | (() => Part)>;

  constructor(pages: Pages, savedRef?: number) {
    this.pages = pages;
    this.#isForeign = savedRef !== undefined && pages.isForeign(savedRef);
    this.#parts = new Map(savedRef === undefined ? [] : readJson(pages, Parts, savedRef));
  }

  get names(): string[] {
    return [...this.#parts.keys()];
  }

  has(name: string): boolean {
    return this.#parts.has(name);
  }

  delete(name: string): void {
    this.#parts.delete(name);
  }

  table<Column extends string>(name: string, ...columns: Column[]): Table<Column> {
    const saved = this.#open(name, () => (table.length > 0 ? { table: table.save() } : EMPTY));
    const table: Table<Column> = new Table(this.pages, columns, saved.table);
    return table;
  }

  /** `columns` are in its index, beside the time. */
  history<Value, Column extends string = never>(
    name: string,
    encoding: Encoding<Value>,
    ...columns: Column[]
  ): History<Value, Column> {
    const saved = this.#open(name, () =>
      history.length > 0 ? { table: history.index.save(), held: history.saveHeld() } : EMPTY,
    );
    const index = new Table<'timeNs' | 'ref' | Column>(
      this.pages,
      ['timeNs', 'ref', ...columns],
      saved.table,
    );
    const history: History<Value, Column> = new History(index, encoding, saved.held);
    return history;
  }

  jsonHistory<Schema extends TSchema, Column extends string = never>(
    name: string,
    schema: Schema,
    ...columns: Column[]
  ): History<Static<Schema>, Column> {
    return this.history(name, asJson(this.pages, schema), ...columns);
  }

  /** A small object, which is saved as it then stands. Without `initial`, it must have been saved. */
  json<Schema extends TSchema>(name: string, schema: Schema, initial?: Static<Schema>): Static<Schema> {
    const { json = initial } = this.#open(name, () => ({ json: value }));
    const value: Static<Schema> = this.#isForeign
      ? this.pages.checked(schema, json)
      : (json as Static<Schema>);
    return value;
  }

  /** Has the numbers in an object saved, and sets those that were. */
  numbers<Value extends object>(name: string, value: Value): Value {
    const { numbers = [] } = this.#open(name, () => ({
      numbers: Object.entries(value).map(([key, number]): [string, string] => [key, String(number)]),
    }));
    for (const [key, text] of numbers)
      if (Object.hasOwn(value, key)) Object.assign(value, { [key]: Number(text) });
    return value;
  }

  group(name: string): Tables {
    const saved = this.#open(name, () => ({ group: group.save() }));
    const group: Tables = new Tables(this.pages, saved.group);
    return group;
  }

  /** Returns the ref to construct it from. Nothing in memory changes. */
  save(): number {
    const parts: [string, Part][] = [];
    for (const [name, part] of this.#parts) {
      const saved = typeof part === 'function' ? part() : part;
      if (saved !== EMPTY) parts.push([name, saved]);
    }
    return this.pages.write(JSON.stringify(parts));
  }

  #open(name: string, save: () => Part): Part {
    const saved = this.#parts.get(name) ?? {};
    if (typeof saved === 'function') throw new Error(`The table ${name} is open already`);
    this.#parts.set(name, save);
    return saved;
  }
}

/** For values that keep their state in tables of their own. */
export const asTables = <Value extends { tables: Tables }>(
  pages: Pages,
  open: (tables: Tables, timeNs: number) => Value,
): Encoding<Value> => ({
  write: ({ tables }) => tables.save(),
  read: (ref, timeNs) => open(new Tables(pages, ref), timeNs),
});

/** One value for each key, such as a channel. A saved one is opened when it is first asked for. */
export class Keyed<Value> {
  readonly #tables: Tables;
  readonly #create: (tables: Tables, key: string) => Value;
  readonly #opened = new Map<string, Value>();
  #size: number;

  /** `create` opens the part of `tables` that is named `key`. */
  constructor(tables: Tables, create: (tables: Tables, key: string) => Value) {
    [this.#tables, this.#create, this.#size] = [tables, create, tables.names.length];
  }

  /** In the order in which they first came. */
  get keys(): string[] {
    return this.#tables.names;
  }

  get size(): number {
    return this.#size;
  }

  get(key: string): Value | undefined {
    return this.#opened.get(key) ?? (this.#tables.has(key) ? this.open(key) : undefined);
  }

  /** Makes it if there is none. */
  open(key: string): Value {
    let value = this.#opened.get(key);
    if (value !== undefined) return value;
    if (!this.#tables.has(key)) this.#size += 1;
    this.#opened.set(key, (value = this.#create(this.#tables, key)));
    return value;
  }

  delete(key: string): void {
    if (this.#tables.has(key)) this.#size -= 1;
    this.#tables.delete(key);
    this.#opened.delete(key);
  }
}
