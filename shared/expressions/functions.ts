// The functions that give a value for each sample.
import { isAggregate, type AggregateName } from './aggregates.ts';
import { ExpressionError } from './error.ts';
import type { KernelName } from './kernels.ts';
import { commonUnit, elementwise, originOf, requireType, type Operand } from './operators.ts';
import type { FunctionName } from './signatures.ts';
import type { Term, Terms, Value } from './terms.ts';

export type SampleFunction = Exclude<FunctionName, Exclude<AggregateName, 'min' | 'max'> | 'age' | 'time'>;

/** After this many time constants, a filter has forgotten where it began. */
const FILTER_MEMORY = 20;

function rateUnit(unit: string | undefined): string | undefined {
  if (unit === undefined) return undefined;
  return unit.endsWith('/s') ? `${unit}²` : `${unit}/s`;
}

function dot(terms: Terms, a: Term[], b: Term[]): Term {
  return a.reduce((sum, each, at) => {
    const other = b[at] ?? each;
    return at === 0 ? terms.apply('multiply', each, other) : terms.apply('multiplyAdd', each, other, sum);
  }, terms.constant(0));
}

/** Tait–Bryan angles, about z, then y, then x. The quaternion need not have a length of 1. */
function angleOf(terms: Terms, name: 'roll' | 'pitch' | 'yaw', quaternion: Operand): Term {
  const [x, y, z, w, more] = quaternion.terms;
  if (!w || !x || !y || !z || more)
    throw new ExpressionError(`${name} takes a quaternion: x, y, z and w`, quaternion.place);
  const minus = (term: Term) => terms.apply('subtract', terms.constant(0), term);
  const squaredLength = dot(terms, quaternion.terms, quaternion.terms);
  const twice = (a: Term[], b: Term[]) =>
    terms.apply('divide', terms.apply('multiply', terms.constant(2), dot(terms, a, b)), squaredLength);
  const cosine = (...axes: Term[]) => terms.apply('subtract', terms.constant(1), twice(axes, axes));
  if (name === 'pitch') return terms.apply('asin', twice([w, minus(z)], [y, x]));
  return name === 'roll'
    ? terms.apply('atan2', twice([w, y], [x, z]), cosine(x, y))
    : terms.apply('atan2', twice([w, x], [z, y]), cosine(y, z));
}

function secondsOf({ terms: [term], elements, channel, place }: Operand): number {
  if (term?.op !== 'constant' || elements || channel !== undefined || term.value < 0)
    throw new ExpressionError('This has to be a fixed number of seconds', place);
  return term.value;
}

function overTime(terms: Terms, name: 'rate' | 'smooth' | 'held', x: Operand, span?: Operand): Value {
  const { channel, place, unit } = x;
  if (channel === undefined) throw new ExpressionError(`${name} takes a value of a channel`, place);
  if (name === 'rate') {
    const stamps = [terms.column(channel, 'clockNs'), terms.column(channel, 'timeNs')];
    return elementwise([x], { type: 'number', unit: rateUnit(unit) }, (term) =>
      terms.remember(name, 0, term, ...stamps),
    );
  }
  const seconds = span ? secondsOf(span) : 0;
  terms.memoryNs += seconds * 1e9 * (name === 'smooth' ? FILTER_MEMORY : 1);
  const result = name === 'held' ? { type: 'condition' as const } : { type: 'number' as const, unit };
  return elementwise([x], result, (term) => terms.remember(name, seconds, term, terms.clock()));
}

export function applyFunction(terms: Terms, name: SampleFunction, x: Operand, other?: Operand): Value {
  const operands = other ? [x, other] : [x];
  requireType(x, name === 'held' ? 'condition' : 'number');
  if (other) requireType(other, 'number');
  const scalar = (term: Term, unit?: string): Value => ({
    type: 'number',
    terms: [term],
    unit,
    ...originOf(operands),
  });
  const each = (kernel: KernelName, unit?: string) =>
    elementwise(operands, { type: 'number', unit }, (...args) => terms.apply(kernel, ...args));
  switch (name) {
    case 'norm':
      return scalar(
        x.terms.length === 3
          ? terms.apply('length3', ...x.terms)
          : terms.apply('sqrt', dot(terms, x.terms, x.terms)),
        x.unit,
      );
    case 'dot':
      return scalar(each('multiply').terms.reduce((sum, term) => terms.apply('add', sum, term)));
    case 'roll':
    case 'pitch':
    case 'yaw':
      return scalar(angleOf(terms, name, x), 'rad');
    case 'deg':
      return elementwise(
        [x],
        { type: 'number', unit: x.unit?.startsWith('rad') ? x.unit.replace('rad', '°') : '°' },
        (term) => terms.apply('multiply', term, terms.constant(180 / Math.PI)),
      );
    case 'rate':
    case 'smooth':
    case 'held':
      return overTime(terms, name, x, other);
    case 'atan2':
    case 'wrap':
      return each(name, 'rad');
    default:
      return each(
        name,
        isAggregate(name) || ['abs', 'round', 'floor'].includes(name) ? commonUnit(operands) : undefined,
      );
  }
}
