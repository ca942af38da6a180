import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Epoch } from './mcap-layout.ts';

it('writes and reads times exactly as 64-bit arithmetic does', () => {
  fc.assert(
    fc.property(fc.bigInt(0n, 2n ** 63n), fc.oneof(fc.nat(), fc.maxSafeNat()), (epochNs, timeNs) => {
      const [epoch, view] = [new Epoch(epochNs), new DataView(new ArrayBuffer(8))];
      epoch.write(view, 0, timeNs);
      expect([view.getBigUint64(0, true), epoch.read(view, 0)]).toEqual([epochNs + BigInt(timeNs), timeNs]);
    }),
    { seed: 2, numRuns: 1000 },
  );
});
