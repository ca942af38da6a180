import fc from 'fast-check';
import { expect, it } from 'vitest';
import { SecretList } from './secrets.ts';

it('finds a secret in bytes wherever a plain search does', () => {
  const text = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom('a', 'b', 'é'), minLength, maxLength });
  fc.assert(
    fc.property(text(1, 4), text(0, 12), (secret, payload) => {
      const list = new SecretList(1, 1);
      list.add(secret);
      expect(list.occursIn(Buffer.from(payload))).toBe(payload.includes(secret));
    }),
    { seed: 4, numRuns: 1000 },
  );
});
