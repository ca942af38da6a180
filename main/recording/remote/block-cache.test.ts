import fc from 'fast-check';
import { expect, it } from 'vitest';
import { MIB } from '#shared/base/limits.ts';
import { incompressible } from '#test/support/recorded-session.ts';
import { BLOCK_BYTES, BlockCache } from './block-cache.ts';

const FILE = incompressible(80 * MIB + 123);

function cached() {
  const fetched = [];
  const start = (from, to) => (fetched.push(to - from), () => FILE.subarray(from, to));
  return { fetched, cache: new BlockCache({ start }, FILE.length) };
}

it('gives the right bytes in any order', () => {
  const { cache } = cached();
  fc.assert(
    fc.property(fc.nat(FILE.length), fc.nat(5 * BLOCK_BYTES), (at, length) => {
      const wanted = FILE.subarray(at, at + length);
      return cache.read(at, wanted.length).equals(wanted);
    }),
    { seed: 1 },
  );
  expect(cache.read(0, FILE.length).equals(FILE)).toBe(true);
  expect(() => cache.read(FILE.length, 1)).toThrow(RangeError);
});

it('fetches one block for a lone read, and a whole file once in few requests, of which it keeps only a part', () => {
  const { cache, fetched } = cached();
  cache.read(40 * MIB, 10);
  cache.read(40 * MIB + 10, 10);
  expect(fetched.splice(0)).toEqual([BLOCK_BYTES]);
  for (let at = 0; at < FILE.length; at += 50_000) cache.read(at, Math.min(50_000, FILE.length - at));
  expect(fetched.length).toBeLessThan(40);
  expect(fetched.splice(0).reduce((sum, bytes) => sum + bytes)).toBeLessThanOrEqual(FILE.length);
  cache.read(0, 10);
  expect(fetched).toHaveLength(1);
});
