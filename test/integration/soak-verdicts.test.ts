// The soak is worth running only if each of its checks can fail.
import { hash } from 'node:crypto';
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { decodeRecord } from '#main/recording/entry-codec.ts';
import { RESYNC } from '#shared/awp/frames.ts';
import { compareAccounts } from '../soak/accounts.ts';
import { judge } from '../soak/verdicts.ts';
import { ROOT } from '../support/environment.ts';
import { readWhole } from '../support/files.ts';
import { readMcap } from '../support/mcap.ts';
import { scratchFolder } from '../support/processes.ts';

const samplesOf = (megabytesAt) =>
  Array.from({ length: 101 }, (_, at) => ({ share: at / 100, pssBytes: 1e6 * megabytesAt(at / 100) }));
const account = { sent: 100, missing: 0, longestSilenceMs: 1000, resumes: 0 };
const hiding = { wasHidden: true, liveAgainMs: 300 };
const SOUND = {
  minutes: 30,
  samples: samplesOf(() => 500),
  budgetBytes: 1e8,
  peakDiskBytes: 1e8,
  account,
  hiding,
};

it.each([
  ['a sound run', {}, []],
  ['a leak of 3 MB a minute', { samples: samplesOf((share) => 500 + 90 * share) }, ['Memory levels off']],
  [
    'memory that piles up while hidden',
    { samples: samplesOf((share) => (share > 0.5 && share <= 0.7 ? 600 : 500)) },
    ['Memory while hidden'],
  ],
  ['no samples', { samples: [] }, ['Memory levels off', 'Memory while hidden']],
  ['a byte over the budget', { peakDiskBytes: 1e8 + 1 }, ['Disk at its fullest']],
  ['a lost frame', { account: { ...account, missing: 1 } }, ['Frames not in the file']],
  ['a world that sent nothing', { account: { ...account, sent: 0 } }, ['Frames not in the file']],
  ['a missed heartbeat', { account: { ...account, longestSilenceMs: 5001 } }, ['Longest wait for a ping']],
  ['a reconnect', { account: { ...account, resumes: 1 } }, ['Connections lost']],
  ['a slow return', { hiding: { ...hiding, liveAgainMs: 1001 } }, ['Live again after hiding']],
  ['a page that stayed visible', { hiding: { ...hiding, wasHidden: false } }, ['Live again after hiding']],
])('judges %s', (_, change, breaches) => {
  expect(judge({ ...SOUND, ...change }).flatMap(({ check, holds }) => (holds ? [] : check))).toEqual(
    breaches,
  );
});

it('misses a frame that the world logged and the file lacks, or holds with other bytes', async () => {
  const [auditDir, archive] = [scratchFolder(), scratchFolder()];
  const recording = join(archive, 'recording.mcap');
  copyFileSync(join(ROOT, 'test/formats/recording-v1.mcap'), recording);
  const { data } = (await readMcap(recording)).messages.find(({ topic }) => topic.startsWith('channels/'));
  const { frame } = decodeRecord({ encoding: 'awp-studio.frame', timeNs: 0, bytes: Buffer.from(data) });
  const { channel_id, seq, payload } = frame;
  const recorded = { channel_id, seq, flags: RESYNC, payload_sha256: hash('sha256', payload) };
  const lines = [
    recorded,
    { ...recorded, seq: 1e9 },
    { ...recorded, payload_sha256: hash('sha256', '') },
  ].map((body) => JSON.stringify({ kind: 'frame', direction: 'world', ts_mono_ns: 0, body }));
  const [session] = (await readWhole(recording)).info.sessions;
  writeFileSync(join(auditDir, `${session.id}.jsonl`), lines.join('\n'));
  expect(await compareAccounts(auditDir, archive)).toMatchObject({ sent: 3, missing: 2 });
});
