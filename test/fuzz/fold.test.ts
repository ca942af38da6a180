import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readInlineFrame } from '#main/awp/inline-frames.ts';
import { classifyMessage } from '#shared/awp/json-rpc.ts';
import { checkedFold } from '#test/support/folds.ts';
import { holds, PATIENT } from './holds.ts';
import { mutatedValue, place } from './mutations.ts';
import { traces } from './sessions.ts';

const STEP_NS = 50e6;

const recordsOf = (lines) =>
  lines.map((line, at) => {
    const origin = {
      timeNs: (at + 1) * STEP_NS,
      connection: 1,
      author: line?.from === 'agent' ? 'agent' : 'world',
    };
    const frame = readInlineFrame(classifyMessage(line?.msg))?.frame;
    return frame
      ? { kind: 'frame', binding: 'inline', frame, ...origin }
      : { kind: 'message', text: JSON.stringify(line?.msg ?? null), ...origin };
  });

function foldOf(records) {
  const fold = checkedFold();
  for (const record of records) fold.apply(record);
  return fold;
}

const viewsAt = (fold, atNs) => ({
  moment: fold.momentAt(atNs),
  actions: fold.actions.viewsAt(atNs, 100),
  events: fold.events.all.upTo(atNs, 100),
});

test(
  'what the fold shows of a moment does not depend on what came after, whatever was said',
  PATIENT,
  async () => {
    const isCausal = fc.property(mutatedValue(await traces(), 8), place, (lines, cut) => {
      const records = recordsOf(lines);
      const count = cut % (records.length + 1);
      const whole = foldOf(records);
      expect(viewsAt(whole, count * STEP_NS)).toEqual(
        viewsAt(foldOf(records.slice(0, count)), count * STEP_NS),
      );
      for (const { rule } of whole.findings.groupsAt(Infinity)) expect(rule).toMatch(/^AWP-/);
    });
    await holds(isCausal, 40);
  },
);

test('statuses and events that are replayed change no action', PATIENT, async () => {
  const isIdempotent = fc.property(await traces(), place, (lines, from) => {
    const sequenced = lines.filter(({ msg }) => msg?.params?.status_seq !== undefined);
    const replayed = sequenced.slice(from % (sequenced.length || 1));
    const [once, twice] = [lines, [...lines, ...replayed]].map((each) => foldOf(recordsOf(each)));
    expect(twice.actions.viewsAt(Infinity, 100)).toEqual(once.actions.viewsAt(Infinity, 100));
  });
  await holds(isIdempotent, 20);
});
