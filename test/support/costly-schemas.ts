const range = (count) => Array.from({ length: count }, (_, index) => index);
export const keyed = (count, value) => Object.fromEntries(range(count).map((at) => [`k${at}`, value(at)]));
const under = (schema) => ({ type: 'object', properties: { v: schema } });

/** Each level cites the next twice, so forty short definitions take 2^40 visits. */
const fanOut = (keyword, last) => ({
  $ref: '#/$defs/k0',
  $defs: keyed(41, (at) => {
    const next = { $ref: `#/$defs/k${at + 1}` };
    return at < 40 ? { [keyword]: [next, next] } : last;
  }),
});

/** Sound schemas, each with a value, that would take ajv from seconds to years to compile or to check. */
export const COSTLY_SCHEMAS = {
  'many properties': [{ properties: keyed(5000, () => ({ type: 'number', minimum: 0 })) }, {}],
  'many values': [under({ enum: range(30_000) }), { v: -1 }],
  'many branches': [under({ anyOf: range(5000).map((at) => ({ const: at })) }), { v: -1 }],
  'a fan-out of anyOf': [fanOut('anyOf', false), {}],
  'a fan-out of allOf': [fanOut('allOf', true), {}],
  'a fan-out that only some values reach': [
    { properties: { v: { $ref: '#/$defs/k0' } }, $defs: fanOut('oneOf', { type: 'string' }).$defs },
    { v: 1 },
  ],
  'unique objects': [under({ uniqueItems: true }), { v: range(20_000).map((at) => ({ at })) }],
  'a reference that fails for every item': [
    { ...under({ items: { $ref: '#/$defs/text' } }), $defs: { text: { type: 'string' } } },
    { v: range(90_000) },
  ],
  'many passes over a list': [
    under({ allOf: range(500).map(() => ({ items: { type: 'string' } })) }),
    { v: range(90_000) },
  ],
  'a pattern that expands': [under({ pattern: `(${'[a-z]b'.repeat(500)}){1000}` }), { v: 'a' }],
  'a long pattern on a long text': [under({ pattern: '(a?){900}b$' }), { v: 'a'.repeat(100_000) }],
};
