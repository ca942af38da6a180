import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readWhole } from '#test/support/files.ts';
import { recordedSession } from '#test/support/recorded-session.ts';
import { smallManifest, smallReady } from '#test/support/small-world.ts';

test.each([
  [true, 'Wave'],
  [false, undefined],
])('a script has its task only where the world takes tasks (%s)', async (takesTasks, expected) => {
  const session = recordedSession();
  session.call('initialize', {}, { result: { ...smallManifest(), capabilities: { task: takesTasks } } });
  const task = { content: [{ type: 'text', text: 'Wave' }] };
  session.call(
    'session.open',
    { mode: 'streaming', embodiment: smallManifest().embodiments[0].id, task },
    { result: smallReady() },
  );
  session.call(
    'action.submit',
    { action_id: 'a', type: 'wave', params: {} },
    { result: { action_id: 'a', state: 'accepted', status_seq: 1, ts_mono_ns: 1, received_ts_mono_ns: 1 } },
  );
  await session.close();
  const { path } = await (await readWhole(session.place.file)).export('script');
  expect(JSON.parse(readFileSync(path, 'utf8')).task).toBe(expected);
});
