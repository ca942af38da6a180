// How values combine: their types, their units, and vectors element by element.
import { ExpressionError, type Place } from './error.ts';
import type { KernelName } from './kernels.ts';
import type { Operator } from './parse.ts';
import type { Term, Terms, Value, ValueType } from './terms.ts';

export type Operand = Value & { place: Place };

const TYPE_NAMES = { number: 'a number', condition: 'a condition', text: 'text' };

/** A condition also counts as a number, 0 or 1, unless the type has to be `exact`. */
export function requireType(operand: Operand, wanted: ValueType, exact = false): void {
  const { type, place, isNull } = operand;
  if (type === wanted || isNull || (!exact && wanted === 'number' && type === 'condition')) return;
  const advice = {
    number: wanted === 'condition' ? 'Compare it with something, as in x > 0.' : undefined,
    condition: wanted === 'number' ? 'Join two comparisons with &&.' : undefined,
    text: 'Compare it with == or != and a text in quotes.',
  }[type];
  throw new ExpressionError(`This is ${TYPE_NAMES[type]}, where ${TYPE_NAMES[wanted]} is needed`, place, {
    advice,
  });
}

/** What a result takes over from its operands. */
export const originOf = (operands: Value[]): Pick<Value, 'channel' | 'momentNs'> => ({
  channel: operands.find(({ channel }) => channel !== undefined)?.channel,
  momentNs: operands.find(({ momentNs }) => momentNs !== undefined)?.momentNs,
});

/** The unit that all have, where a constant or a value without a suffix is taken to have it too. */
export function commonUnit(operands: Value[]): string | undefined {
  const units = new Set(operands.flatMap(({ unit }) => unit ?? []));
  return units.size === 1 ? [...units][0] : undefined;
}

export function elementwise(
  operands: Operand[],
  result: Pick<Value, 'type' | 'unit'>,
  apply: (...args: Term[]) => Term,
): Value {
  const [vector, ...others] = operands.filter(({ elements }) => elements);
  const misfit = others.find(({ terms }) => terms.length !== vector?.terms.length);
  if (vector && misfit)
    throw new ExpressionError(
      `This has ${misfit.terms.length} elements, and the other vector has ${vector.terms.length}`,
      misfit.place,
    );
  const named = [vector, ...others].find((each) => each?.elements?.some((name, at) => name !== String(at)));
  const terms = Array.from({ length: vector?.terms.length ?? 1 }, (_, at) =>
    apply(...operands.flatMap(({ terms: own, elements }) => own[elements ? at : 0] ?? [])),
  );
  return { ...result, ...originOf(operands), terms, elements: (named ?? vector)?.elements };
}

/** The type of two values that stand in each other's place. */
export function commonType(a: Operand, b: Operand): ValueType {
  if (a.isNull) return b.type;
  if (a.type === 'text' || b.type === 'text') requireType(b, a.type);
  return b.isNull || a.type === b.type ? a.type : 'number';
}

const ARITHMETIC: Partial<Record<Operator, KernelName>> = {
  '+': 'add',
  '-': 'subtract',
  '%': 'remainder',
  '*': 'multiply',
  '/': 'divide',
  '**': 'power',
};

/** A result that is false for want of its second part has that part's moment. */
function deciding(kernel: 'and' | 'or', left: Value, right: Value): number | undefined {
  const settles = ({ terms }: Value) =>
    terms.some((term) => term.op === 'constant' && term.value === Number(kernel === 'or'));
  return [left, right].find((side) => settles(side) && side.momentNs !== undefined)?.momentNs;
}

function less(terms: Terms, a: Term, b: Term): Term {
  const [value, limit, sign] = a.op === 'constant' ? [b, a, -1] : [a, b, 1];
  if (limit.op !== 'constant') return terms.apply('less', a, b);
  const inner = value.op === 'kernel' && value.name === 'abs' ? value.args[0] : undefined;
  const constants = [sign * limit.value, sign].map((each) => terms.constant(each));
  return terms.apply(inner ? 'sizeBelow' : 'below', inner ?? value, ...constants);
}

export function applyOperator(terms: Terms, operator: Operator, left: Operand, right: Operand): Value {
  const operands = [left, right];
  const kernel =
    (name: KernelName) =>
    (...args: Term[]) =>
      terms.apply(name, ...args);
  const arithmetic = ARITHMETIC[operator];
  if (arithmetic) {
    for (const operand of operands) requireType(operand, 'number');
    const unit = '+-%'.includes(operator) ? commonUnit(operands) : undefined;
    return elementwise(operands, { type: 'number', unit }, kernel(arithmetic));
  }
  if (operator === '??')
    return elementwise(
      operands,
      { type: commonType(left, right), unit: commonUnit(operands) },
      kernel('otherwise'),
    );
  if (operator === '&&' || operator === '||') {
    const name = operator === '&&' ? 'and' : 'or';
    for (const operand of operands) requireType(operand, 'condition');
    const value = elementwise(operands, { type: 'condition' }, kernel(name));
    return { ...value, momentNs: deciding(name, left, right) ?? value.momentNs };
  }

  const isEquality = operator === '==' || operator === '!=';
  const missing = operands.find(({ isNull }) => isNull);
  if (missing)
    throw new ExpressionError('Nothing compares with a missing value', missing.place, {
      advice: 'Put another value in its place with ??.',
    });
  if (isEquality) commonType(left, right);
  else for (const operand of operands) requireType(operand, 'number', true);
  const [isSwapped, isNegated] = [['>', '<='].includes(operator), ['!=', '<=', '>='].includes(operator)];
  return elementwise(operands, { type: 'condition' }, (...args) => {
    const [a, b] = (isSwapped ? args.reverse() : args) as [Term, Term];
    const result = isEquality ? terms.apply('equal', a, b) : less(terms, a, b);
    return isNegated ? terms.apply('not', result) : result;
  });
}
