import fc from 'fast-check';
import { expect, it } from 'vitest';
import { BatchBuilder } from '../../recording/batch.ts';
import { auditLog } from './audit-log.ts';
import { LogClock } from './log-clock.ts';

const PREVIOUS = 'ab'.repeat(32);
const whole = fc.oneof(fc.nat(), fc.maxSafeNat());
const optional = fc.option(whole, { nil: undefined });
const hex = fc
  .uint8Array({ minLength: 32, maxLength: 32 })
  .map((bytes) => Buffer.from(bytes).toString('hex'));
const lines = fc
  .tuple(
    whole,
    fc.nat(300),
    whole,
    whole,
    fc.constantFrom(0, 1, 1, 3, 8, 9),
    optional,
    optional,
    optional,
    hex,
  )
  .map(([loggedNs, channel_id, seq, ts_mono_ns, flags, tick, ts_sim_ns, ts_send_ns, payload_sha256]) => {
    const body = {
      channel_id,
      seq,
      ts_mono_ns,
      flags,
      tick,
      ts_sim_ns,
      ts_send_ns,
      method: 'obs.frame',
      payload_sha256,
    };
    return JSON.stringify({
      ts_mono_ns: loggedNs,
      direction: 'world',
      kind: 'frame',
      body,
      prev_hash: PREVIOUS,
    });
  });
const typo = fc.option(fc.tuple(fc.nat(400), fc.constantFrom('', '0', '-', '.', 'A', 'g', '"', '\\', ' ')), {
  freq: 2,
});

function stored(read) {
  const [clock, batch] = [new LogClock(), new BatchBuilder()];
  clock.read(1);
  const entry = read(clock);
  if (entry) batch.add(clock.next(), { ...entry, connection: 1 });
  return entry && batch.take();
}

it('stores the same from a frame’s line whether it is matched or parsed', () => {
  let matched = 0;
  fc.assert(
    fc.property(lines, typo, (line, change) => {
      const text = change ? line.slice(0, change[0]) + change[1] + line.slice(change[0] + 1) : line;
      const quick = stored((clock) => auditLog().readQuickly(text, clock, PREVIOUS));
      if (!quick) return;
      matched += 1;
      expect(JSON.parse(text).prev_hash).toBe(PREVIOUS);
      expect(quick).toEqual(stored((clock) => auditLog().read(JSON.parse(text), text, clock).entry));
    }),
    { seed: 3, numRuns: 3000 },
  );
  expect(matched).toBeGreaterThan(100);
});
