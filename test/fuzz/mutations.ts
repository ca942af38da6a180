// Valid input, damaged. Changing bytes tries a parser's syntax; changing values gets past it, to what lies behind.
import fc from 'fast-check';

/** Spread evenly, where fast-check would favour the ends. */
export const place = fc.noBias(fc.nat());

const byteEdit = fc.record({
  how: fc.constantFrom('set', 'set', 'set', 'flip', 'fill', 'insert', 'remove', 'repeat', 'cut'),
  at: place,
  length: fc.integer({ min: 1, max: 16 }),
  byte: fc.oneof(fc.nat(255), fc.constantFrom(0, 0x7f, 0x80, 0xff, ...Buffer.from('\n"\\,-.019e[]{}'))),
});

function editBytes(bytes, { how, at: anywhere, length, byte }) {
  const at = anywhere % (bytes.length || 1);
  const splice = (removed, added) =>
    Buffer.concat([bytes.subarray(0, at), Buffer.from(added), bytes.subarray(at + removed)]);
  const edits = {
    set: () => splice(1, [byte]),
    flip: () => splice(1, [bytes[at] ^ (1 << (length % 8))]),
    fill: () => splice(length, Buffer.alloc(length, byte)),
    insert: () => splice(0, [byte]),
    remove: () => splice(length, []),
    repeat: () => splice(0, bytes.subarray(at, at + 8 * length)),
    cut: () => splice(bytes.length, []),
  };
  return edits[how]();
}

export const mutatedBytes = (valid) =>
  fc
    .tuple(valid, fc.array(byteEdit, { minLength: 1, maxLength: 4 }))
    .map(([bytes, edits]) => edits.reduce(editBytes, Buffer.from(bytes)));

const AWKWARD = [
  ...[null, true, false, [], {}, [[]], [null], { toString: 0, valueOf: 0 }, { length: 1e9 }],
  ...[0, -1, 1, 0.5, 65_535, 65_536, 2 ** 31, 2 ** 32, 2 ** 53 - 1, 2 ** 53, -(2 ** 53), 1e308, 1e-308],
  ...[
    '',
    ' ',
    '__proto__',
    'constructor',
    'length',
    '/length',
    '#',
    '../..',
    '\0',
    '\ud800',
    'x'.repeat(300),
  ],
];

const valueEdit = fc.record({
  how: fc.constantFrom('replace', 'replace', 'replace', 'borrow', 'borrow', 'remove', 'repeat', 'rename'),
  at: place,
  from: place,
  awkward: fc.noBias(fc.constantFrom(...AWKWARD)),
});

/** Every value below the root, as its holder and key. */
function slotsOf(value, slots = []) {
  if (typeof value !== 'object' || value === null) return slots;
  for (const key of Object.keys(value)) {
    slots.push([value, key]);
    slotsOf(value[key], slots);
  }
  return slots;
}

function editValue(root, { how, at, from, awkward }) {
  const slots = slotsOf(root);
  if (slots.length === 0) return root;
  const [holder, key] = slots[at % slots.length];
  // Plain assignment would take `__proto__` for the prototype.
  const put = (name, value) =>
    Object.defineProperty(holder, name, {
      value: structuredClone(value),
      enumerable: true,
      writable: true,
      configurable: true,
    });
  const isList = Array.isArray(holder);
  // What the same key holds elsewhere is plausible here: another state, id or stamp.
  const alike = slots.filter(([, name]) => name === key);
  const [lender] = alike[from % alike.length];
  if (how === 'replace') put(key, awkward);
  else if (how === 'borrow') put(key, lender[key]);
  else if (how === 'remove' && isList) holder.splice(Number(key), 1);
  else if (how === 'remove') Reflect.deleteProperty(holder, key);
  else if (isList) holder.splice(from % holder.length, 0, structuredClone(holder[key]));
  else put(typeof awkward === 'string' ? awkward : slots[from % slots.length][1], holder[key]);
  return root;
}

export const mutatedValue = (valid, maxEdits = 4) =>
  fc
    .tuple(valid, fc.array(valueEdit, { minLength: 1, maxLength: maxEdits, size: 'max' }))
    .map(([value, edits]) => edits.reduce(editValue, JSON.parse(JSON.stringify(value))));

/** The bytes of a JSON document, damaged in either way. */
export const mutatedJson = (valid) => {
  const toBytes = (value) => Buffer.from(JSON.stringify(value));
  return fc.oneof(mutatedBytes(valid.map(toBytes)), mutatedValue(valid).map(toBytes));
};
