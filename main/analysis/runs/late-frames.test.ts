import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parquetReadObjects } from 'hyparquet';
import { describe, expect, it } from 'vitest';
import { readWhole } from '#test/support/files.ts';
import { reachingAgent } from '#test/support/scored-runs.ts';
import { smallManifest, smallReady } from '#test/support/small-world.ts';
import { createRunService } from './run-service.ts';

/** The reset's fresh `joints` frame comes on a new stream before the old run's last, inline, transforms. */
async function recordOvertaking() {
  const { talk, file, event, close } = reachingAgent();
  const manifest = smallManifest();
  manifest.observation_channels.push({ ...manifest.observation_channels[0], id: 'awp.tf' });
  const channels = ['joints', 'awp.tf'].map((channel, at) => ({
    channel,
    rate_hz: null,
    channel_id: at + 1,
  }));
  talk.open({ mode: 'lockstep', manifest, tick: 7, granted: { channels, action_types: [], envelopes: [] } });
  const see = (channel_id, seq, binding, tick, ts_mono_ns = 0) => {
    const transforms = [{ frame: 'hand', parent: 'world', p_m: [seq, 0, 0], q: [0, 0, 0, 1] }];
    const payload = Buffer.from(JSON.stringify(channel_id === 1 ? { v: seq } : { transforms }));
    talk.add({
      kind: 'frame',
      author: 'world',
      binding,
      frame: { channel_id, seq, ts_mono_ns, tick, flags: 1, payload },
    });
  };
  see(1, 1, 'inline', 7);
  talk.say('agent', { id: 'reset', method: 'world.reset', params: { seed: 3 } });
  see(1, 2, 'stream', 0);
  see(2, 1, 'inline', 7);
  see(2, 2, 'stream', 0);
  event('world_resetting', { initiator: smallReady().session_id, kind: 'reset', initial_state: 'start' });
  talk.say('world', { id: 'reset', result: { tick: 0 } });
  for (const channel_id of [1, 2]) see(channel_id, 3, 'stream', 1, 20e6);
  await close();
  return file;
}

describe('a frame from before a reset that arrives after a fresh one', () => {
  it('is no step of the new run in Parquet', async () => {
    const { path } = await (await readWhole(await recordOvertaking())).export('parquet');
    const [part] = readdirSync(join(path, 'steps'));
    const steps = await parquetReadObjects({
      file: new Uint8Array(readFileSync(join(path, 'steps', part))).buffer,
    });
    const seen = steps
      .filter(({ seed }) => seed === 3n)
      .map(({ tick, observations }) => [
        Number(tick),
        JSON.parse(observations)['awp.tf']?.transforms[0].p_m[0],
      ]);
    expect(seen).toEqual([
      [0, 2],
      [1, 3],
    ]);
  });

  it('is not on the new run’s trail', async () => {
    const [file, service] = [await recordOvertaking(), createRunService()];
    const { runs } = await service.score(file, { metrics: [] });
    const [{ columns, problem }] = await service.trace(file, runs.slice(-1), { frame: 'hand' });
    expect([problem, [...columns[0]]]).toEqual([undefined, [2, 3]]);
  });
});
