// The syntax is a small part of JavaScript's, so acorn reads it. Its tree is only looked at, and nothing is run.
import { parseExpressionAt, type AnyNode, type CallExpression, type MemberExpression } from 'acorn';
import { inFigures, LIMITS } from '../base/limits.ts';
import { numberAt } from '../base/json.ts';
import { RecentMap } from '../base/recent-map.ts';
import { ExpressionError, suggest, type Place } from './error.ts';
import { isFunctionName, SIGNATURES, usageOf, type FunctionName } from './signatures.ts';

const OPERATORS = [
  '+',
  '-',
  '*',
  '/',
  '%',
  '**',
  '<',
  '<=',
  '>',
  '>=',
  '==',
  '!=',
  '&&',
  '||',
  '??',
] as const;
export type Operator = (typeof OPERATORS)[number];

export interface Key {
  key: string | number;
  place: Place;
}

/** Its first keys name a channel: one alone if it was written as `channel("…")`. */
export interface PathNode {
  type: 'path';
  place: Place;
  keys: Key[];
  isQuoted: boolean;
}

export type Node =
  | PathNode
  | ({ place: Place } & (
      | { type: 'literal'; value: number | boolean | string | null }
      | { type: 'vector'; items: Node[] }
      | { type: 'element'; vector: Node; key: Key }
      | { type: 'unary'; operator: '-' | '!'; operand: Node }
      | { type: 'binary'; operator: Operator; left: Node; right: Node }
      | { type: 'choice'; test: Node; yes: Node; no: Node }
      | { type: 'call'; name: FunctionName; args: Node[] }
    ));

/** What people who know another language write. */
const ADVICE = new Map(
  Object.entries({
    and: 'Write && for “and”.',
    '&': 'Write && for “and”.',
    or: 'Write || for “or”.',
    '|': 'Write || for “or”.',
    not: 'Write ! for “not”.',
    '^': 'Write ** for a power.',
    '=': 'Write == to compare.',
    '/': 'Name a topic as channel("/name").',
  }),
);

const placeOf = ({ start, end }: AnyNode): Place => [start, end];

function constantOf(node: AnyNode): string | number | undefined {
  if (node.type === 'Literal' && (typeof node.value === 'string' || Number.isInteger(node.value)))
    return node.value as string | number;
  const negated = node.type === 'UnaryExpression' && node.operator === '-' && constantOf(node.argument);
  return typeof negated === 'number' ? -negated : undefined;
}

function readMember(node: MemberExpression): Node {
  const { property, computed } = node;
  const name = !computed && property.type === 'Identifier' ? property.name : constantOf(property);
  if (name === undefined)
    throw new ExpressionError('An index is a whole number or a quoted name', placeOf(property));
  const [parent, key, place] = [read(node.object), { key: name, place: placeOf(property) }, placeOf(node)];
  return parent.type === 'path' && !(typeof name === 'number' && name < 0)
    ? { ...parent, place, keys: [...parent.keys, key] }
    : { type: 'element', place, vector: parent, key };
}

function readCall(node: CallExpression): Node {
  const [{ callee, arguments: args }, place] = [node, placeOf(node)];
  const name = callee.type === 'Identifier' ? callee.name : undefined;
  if (name === undefined)
    throw new ExpressionError('Only the built-in functions can be called', placeOf(callee));
  if (name === 'channel') {
    const key = args[0] && args.length === 1 ? constantOf(args[0]) : undefined;
    if (typeof key !== 'string') throw new ExpressionError('channel takes one name, in quotes', place);
    return { type: 'path', place, keys: [{ key, place }], isQuoted: true };
  }
  if (!isFunctionName(name))
    throw new ExpressionError(`There is no function “${name}”`, placeOf(callee), {
      advice: ADVICE.get(name) ?? suggest(name, Object.keys(SIGNATURES)),
    });
  const parameters = SIGNATURES[name][0].split(', ');
  if (
    args.length > parameters.length ||
    args.length < parameters.filter((each) => !each.endsWith('?')).length
  )
    throw new ExpressionError(`${name} is called as ${usageOf(name)}`, place);
  return { type: 'call', place, name, args: args.map(read) };
}

function read(node: AnyNode): Node {
  const place = placeOf(node);
  let sign = '';
  switch (node.type) {
    case 'ParenthesizedExpression':
      return { ...read(node.expression), place };
    case 'Identifier':
      return { type: 'path', place, keys: [{ key: node.name, place }], isQuoted: false };
    case 'Literal':
      if (node.regex) sign = '/';
      else if (node.bigint === undefined)
        return { type: 'literal', place, value: node.value as number | boolean | string | null };
      break;
    case 'ArrayExpression':
      if (node.elements.length === 0 || node.elements.includes(null)) break;
      return { type: 'vector', place, items: node.elements.flatMap((item) => (item ? read(item) : [])) };
    case 'MemberExpression':
      return readMember(node);
    case 'CallExpression':
      return readCall(node);
    case 'ConditionalExpression':
      return {
        type: 'choice',
        place,
        test: read(node.test),
        yes: read(node.consequent),
        no: read(node.alternate),
      };
    case 'UnaryExpression':
      if (node.operator === '+') return read(node.argument);
      if (node.operator !== '-' && node.operator !== '!') break;
      return { type: 'unary', place, operator: node.operator, operand: read(node.argument) };
    case 'BinaryExpression':
    case 'LogicalExpression':
    case 'AssignmentExpression': {
      sign = node.operator.replace(/^([=!]=)=$/, '$1');
      const operator = OPERATORS.find((each) => each === sign);
      if (operator)
        return { type: 'binary', place, operator, left: read(node.left), right: read(node.right) };
      break;
    }
    default:
  }
  throw new ExpressionError('An expression cannot hold this', place, { advice: ADVICE.get(sign) });
}

function unexpected(text: string, at: number): ExpressionError {
  const [blank = '', word = ''] = /^(\s*)(\w+|\S)?/.exec(text.slice(at))?.slice(1) ?? [];
  const from = at + blank.length;
  if (word === '') return new ExpressionError('The expression is not finished', [from, from]);
  if (word === '"' || word === "'")
    return new ExpressionError('A quote is out of place', [from, text.length]);
  const advice = ADVICE.get(word) ?? ADVICE.get(/(\bnot|\/)\s*$/.exec(text.slice(0, from))?.[1] ?? '');
  return new ExpressionError(`“${word}” is not expected here`, [from, from + word.length], { advice });
}

function readText(text: string): AnyNode {
  try {
    return parseExpressionAt(text, 0, { ecmaVersion: 2020, preserveParens: true });
  } catch (error) {
    throw unexpected(text, numberAt(error, 'pos') ?? 0);
  }
}

/** The same few are worked out for each of many runs. A tree is never changed. */
const parsed = new RecentMap<string, Node>(64);

/** Throws an `ExpressionError`. Names of channels and values are looked up later, in a source. */
export function parseExpression(text: string): Node {
  if (text.length > LIMITS.expressionCharacters)
    throw new ExpressionError(
      `An expression has at most ${inFigures(LIMITS.expressionCharacters)} characters`,
      [LIMITS.expressionCharacters, text.length],
    );
  const known = parsed.get(text);
  if (known) return known;
  try {
    const tree = readText(text);
    if (text.slice(tree.end).trim() !== '') throw unexpected(text, tree.end);
    const node = read(tree);
    parsed.set(text, node);
    return node;
  } catch (error) {
    throw error instanceof ExpressionError ? error.locate(text) : error;
  }
}
