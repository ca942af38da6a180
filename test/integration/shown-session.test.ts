import { expect, onTestFinished, test } from 'vitest';
import { Recording } from '#main/analysis/recording.ts';
import { ShownSession } from '#main/analysis/shown-session.ts';
import { Condition } from '#main/system/waiting.ts';
import { recordAgents } from '../support/many-agents.ts';

const NEVER = new AbortController().signal;

/** Looks at the newest frames whenever the reading or the gathering has come further. */
async function watch(path, earlier = undefined) {
  const [changes, looks] = [new Condition(), []];
  const look = () => {
    const frames = shown.queries.ask('frames', { channel: 'signals', limit: 4 }, 'live');
    looks.push(frames.map(({ frame }) => JSON.parse(Buffer.from(frame.payload))));
    changes.changed();
  };
  const recording = await Recording.open(path, { onProgress: look, follow: { onSettled: look } });
  const shown = new ShownSession(recording, look, earlier);
  onTestFinished(async () => {
    // Stopping leads to one more look.
    await recording.stop();
    await shown.close();
    await recording.close();
  });
  const reach = (name, seq) =>
    changes.until(
      () => looks.at(-1)?.some((frame) => frame.seen_by === `eyes-of-${name}` && frame.seq === seq),
      NEVER,
    );
  return { shown, looks, reach };
}

test('overlapping sessions are not mixed while a file is read, and the choice outlasts a new reading', async () => {
  const path = await recordAgents(['ann', 'bob', 'cy'], { frames: 5000 });
  const { shown, looks, reach } = await watch(path);
  await reach('ann', 5000);
  expect(new Set(looks.flat().map(({ seen_by }) => seen_by))).toEqual(new Set(['eyes-of-ann']));
  await expect(shown.show(undefined)).rejects.toThrow(/one at a time/);
  await expect(shown.show(4)).rejects.toThrow(/no session number 4/);

  await Promise.all([shown.show(2), shown.show(3)]);
  await reach('cy', 5000);
  const again = await watch(path, shown);
  await again.reach('cy', 5000);
  expect(again.shown.status.sessions).toMatchObject({
    count: 3,
    isOverlapping: true,
    shown: { id: 'sess_cy' },
  });
});
