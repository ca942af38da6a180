import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { viewAt } from './view.ts';

const channel = { id: 'joints', modality: 'proprio/json', rate_hz: 100, stale_after_ms: 5, schema: {} };
const session = { mode: 'streaming', channels: [{ channel: 'joints', rate_hz: 100 }] };
const ask = async (name) =>
  ({
    moment: { atNs: 1, plotNs: 1, session },
    manifest: { manifest: { observation_channels: [channel] } },
    frames: [{ plotNs: 1, frame: {} }],
    events: [],
  })[name];
const slowReader = { call: () => sleep(20, { state: {} }) };

it('calls a live frame stale if it became so while it was decoded, and a recorded one not', async () => {
  const at = async (cursor) => (await viewAt(ask, slowReader, cursor, { max_side: 32 })).view.channels[0];
  expect(await at('live')).toMatchObject({ stale: true });
  expect(await at(1)).toMatchObject({ stale: false, age_ms: 0 });
});
