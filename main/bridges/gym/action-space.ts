// The action space as params and as setpoints. Both become a row: every element of every field, in order.
import { isObject } from '#shared/base/json.ts';
import { declined } from '#shared/base/problem.ts';
import type { Description } from './protocol.ts';
import {
  fieldSchema,
  fieldsOf,
  numberType,
  objectSchema,
  ownBounds,
  widestBounds,
  type Field,
} from './spaces.ts';

export type Row = number[];

interface Element {
  field: Field;
  label: string;
  low: number;
  high: number;
}

const MOST_ELEMENTS = 4096;
const MOST_STICKS = 64;
const STICK_BOUNDS = { minimum: -1, maximum: 1 };

const zerosOf = ({ shape, size }: Field) => (shape.length === 0 ? 0 : Array<number>(size).fill(0));
const sticksName = ({ name }: Field) => `${name}_sticks`;
const sticksOf = ({ field, low, high }: Element) =>
  field.kind === 'binary' ? 1 : Math.ceil((high - low + 1) / 2);
const clamp = (value: number, { low, high }: Element) => Math.min(Math.max(value, low), high);

function numbersIn(
  value: unknown,
  count: number,
  { minimum = -Infinity, maximum = Infinity },
): number[] | undefined {
  const numbers: unknown[] = Array.isArray(value) ? value : [value];
  const isWithin = (it: unknown) => Number.isFinite(it) && Number(it) >= minimum && Number(it) <= maximum;
  return numbers.length === count && numbers.every(isWithin) ? (numbers as number[]) : undefined;
}

/** The choice of the stick that is pushed furthest, if any is pushed. */
function choiceOf(element: Element, sticks: number[]): number | undefined {
  if (element.field.kind === 'binary') return Number(sticks.some((push) => push > 0));
  const furthest = Math.max(...sticks.map(Math.abs));
  const at = sticks.findIndex((push) => Math.abs(push) === furthest);
  const choice = element.low + 2 * at + Number(sticks[at] !== furthest);
  return furthest > 0 && choice <= element.high ? choice : undefined;
}

export class ActionSpace {
  /** What does nothing, if anything is known to: a discrete choice has no such meaning. */
  readonly neutral?: Row;
  readonly #fields: Field[];
  readonly #elements: Element[];

  constructor({ action, model }: Pick<Description, 'action' | 'model'>) {
    this.#fields = fieldsOf(action, 'action');
    const [only, ...others] = this.#fields;
    if (only && others.length === 0 && only.size === model?.actuators.length)
      only.names = model.actuators.map((name, index) => name || `actuator_${index}`);
    const count = this.#fields.reduce((total, { size }) => total + size, 0);
    if (count === 0 || count > MOST_ELEMENTS)
      throw declined('The action space cannot be served', {
        detail: `It has ${count} values.`,
        advice: `Wrap the environment so that it has 1 to ${MOST_ELEMENTS}.`,
      });
    this.#elements = this.#fields.flatMap((field) =>
      field.low.map((low, index) => ({
        field,
        label: field.shape.length === 0 ? field.name : `${field.name}[${index}]`,
        low: low ?? -Infinity,
        high: field.high[index] ?? Infinity,
      })),
    );
    if (this.#elements.every((it) => it.field.kind !== 'discrete' && clamp(0, it) === 0))
      this.neutral = this.#elements.map(() => 0);
  }

  /** The schema of one action, with `more` params beside it. */
  paramsSchema(...more: [string, object][]) {
    const properties = this.#fields.map((field): [string, object] => [
      field.name,
      { ...this.#schemaOf(field), ...(this.neutral && { default: zerosOf(field) }) },
    ]);
    const required = this.#fields.map(({ name }) => name);
    return objectSchema([...properties, ...more], { required, additionalProperties: false });
  }

  /** A gamepad gives fractions, so a Box takes any number, and a choice can also be made with sticks. */
  get setpointSchema() {
    const properties = this.#fields.flatMap((field): [string, object][] => {
      if (field.kind === 'box') return [[field.name, this.#schemaOf({ ...field, isInteger: false })]];
      const names = this.#stickNames(field);
      const items = { type: 'number', ...STICK_BOUNDS };
      const sticks = { type: 'array', items, minItems: names.length, maxItems: names.length, names };
      const exact: [string, object] = [field.name, this.#schemaOf(field)];
      return names.length === 0 ? [exact] : [exact, [sticksName(field), sticks]];
    });
    // To the studio's teleoperation, `velocity` means that a field rests at zero.
    return objectSchema(properties, { control: 'velocity' });
  }

  /** Of params that fit `paramsSchema`. */
  rowOf(params: Record<string, unknown>): Row {
    // `flatMap` takes ten times as long, which shows in a `play` of many actions.
    return ([] as number[]).concat(...this.#fields.map(({ name }) => params[name] as number | number[]));
  }

  /** A schema states only the widest bounds of a list. */
  faultOf(row: Row): string | undefined {
    const at = this.#elements.findIndex((element, index) => clamp(row[index] ?? NaN, element) !== row[index]);
    const element = this.#elements[at];
    return element && `${element.label} is ${row[at]}, and must be from ${element.low} to ${element.high}.`;
  }

  /** Nothing for one that does not fit `setpointSchema`. One that chooses nothing has no row. */
  readSetpoint(setpoint: unknown): { row?: Row; isClamped: boolean } | undefined {
    if (!isObject(setpoint)) return undefined;
    const given: (number | undefined)[] = [];
    for (const field of this.#fields) {
      const values = this.#valuesIn(setpoint, field);
      if (!values) return undefined;
      given.push(...values);
    }
    const isClamped = this.#elements.some(
      (it, at) => given[at] !== undefined && clamp(given[at], it) !== given[at],
    );
    if (given.every((value) => value === undefined)) return { isClamped };
    const row = this.#elements.map((element, at) => {
      const value = clamp(given[at] ?? 0, element);
      return element.field.isInteger ? Math.round(value) : value;
    });
    return { row, isClamped };
  }

  #valuesIn(setpoint: Record<string, unknown>, field: Field): (number | undefined)[] | undefined {
    if (field.kind === 'box' || Object.hasOwn(setpoint, field.name))
      return numbersIn(setpoint[field.name], field.size, widestBounds(field));
    const count = this.#stickNames(field).length;
    const sticks =
      count > 0 ? numbersIn(setpoint[sticksName(field)], count, STICK_BOUNDS)?.slice() : undefined;
    return sticks && this.#elementsOf(field).map((it) => choiceOf(it, sticks.splice(0, sticksOf(it))));
  }

  #elementsOf({ at, size }: Field): Element[] {
    return this.#elements.slice(at, at + size);
  }

  /** None where there are too many choices for sticks. */
  #stickNames(field: Field): string[] {
    const elements = this.#elementsOf(field);
    if (elements.reduce((total, element) => total + sticksOf(element), 0) > MOST_STICKS) return [];
    return elements.flatMap((element) =>
      Array.from({ length: sticksOf(element) }, (_, stick) => {
        const { label, low, high } = element;
        const choices = [low + 2 * stick, low + 2 * stick + 1].filter((choice) => choice <= high);
        return field.kind === 'binary' ? label : `${label} ${choices.join(' or ')}`;
      }),
    );
  }

  #schemaOf(field: Field): object {
    const isUniform = new Set(field.low).size === 1 && new Set(field.high).size === 1;
    const schema = fieldSchema(field, { ...numberType(field), ...widestBounds(field) });
    return isUniform ? schema : { ...schema, ...ownBounds(field) };
  }
}
