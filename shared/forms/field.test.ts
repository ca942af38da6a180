import { expect, it } from 'vitest';
import { canonicalId } from '../awp/schemas/registry.ts';
import { fieldFor } from './field.ts';
import { initialParams } from './initial-value.ts';

const POSE = { $ref: `${canonicalId('common')}#/$defs/pose` };
const object = (properties, required = []) => ({ type: 'object', properties, required });

it.each([
  [
    { type: 'integer', minimum: 1, maximum: 3 },
    { kind: 'number', isInteger: true, range: '1 to 3' },
  ],
  [
    { anyOf: [{ type: 'number', exclusiveMinimum: 0 }, { type: 'null' }] },
    { kind: 'number', range: '> 0', isNullable: true },
  ],
  [{ type: ['string', 'null'] }, { kind: 'text', isNullable: true, isSecret: false }],
  [
    { type: 'string', format: 'password' },
    { kind: 'text', isSecret: true },
  ],
  [{ oneOf: [{ const: 'a' }, { const: 'b' }] }, { kind: 'choice', options: ['a', 'b'] }],
  [{ type: 'array', prefixItems: [{ type: 'string' }] }, { kind: 'tuple' }],
  [
    { type: 'array', items: { type: 'number' }, minItems: 7, maxItems: 7 },
    { kind: 'vector', length: 7 },
  ],
  [
    { ...POSE, description: 'Where to' },
    { kind: 'pose', description: 'Where to' },
  ],
  [{ allOf: [{ $ref: '#/$defs/speed' }] }, { kind: 'number' }],
  [{ $ref: '#/$defs/own', $defs: { own: { type: 'boolean' } } }, { kind: 'boolean' }],
])('has a field for %j', (schema, field) => {
  expect(fieldFor(schema, { $defs: { speed: { type: 'number' } } })).toMatchObject(field);
});

it.each([
  true,
  {},
  { type: 'object' },
  { anyOf: [{ type: 'string' }, { type: 'number' }] },
  { $ref: '#/$defs/loop' },
  { $ref: 'https://example.com/x' },
])('falls back to the JSON editor for %j', (schema) => {
  expect(fieldFor(schema, { $defs: { loop: { $ref: '#/$defs/loop' } } }).kind).toBe('json');
});

it('ends on a schema that requires itself', () => {
  const manifest = { $defs: { node: object({ next: { $ref: '#/$defs/node' } }, ['next']) } };
  expect(initialParams(fieldFor({ $ref: '#/$defs/node' }, manifest), {})).toEqual({
    next: { next: { next: {} } },
  });
});

it('fills in nothing where required groups multiply', () => {
  const keys = Array.from({ length: 200 }, (_, at) => `k${at}`);
  const node = object(Object.fromEntries(keys.map((key) => [key, { $ref: '#' }])), keys);
  expect(initialParams(fieldFor(node, {}), {})).toEqual({});
});

it('invents nothing for optional fields, defaults included', () => {
  const schema = object({
    n: { type: 'number', default: 2 },
    a: { type: 'array' },
    o: object({ x: { const: 1 } }, ['x']),
    b: { type: 'boolean' },
    p: POSE,
  });
  expect(initialParams(fieldFor(schema, {}), { frame: 'base' })).toEqual({});
});

it('fills in a required pose’s frame and rotation, and never its position', () => {
  expect(initialParams(fieldFor(object({ pose: POSE }, ['pose']), {}), { frame: 'base' })).toEqual({
    pose: { frame: 'base', q: [0, 0, 0, 1] },
  });
});

it('aims at an entity by its id where there is a field for that, and else by its pose', () => {
  const subject = { id: 'crate_7', pose: { frame: 'world', p_m: [1, 2, 0], q: [0, 0, 0, 1] } };
  const paramsOf = (properties) => initialParams(fieldFor(object(properties), {}), { subject });
  expect(paramsOf({ note: { type: 'string' }, entity: { type: 'string' }, pose: POSE })).toEqual({
    entity: 'crate_7',
  });
  expect(paramsOf({ note: { type: 'string' }, pose: POSE })).toEqual({ pose: subject.pose });
});
