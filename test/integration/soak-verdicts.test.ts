// The soak is worth running only if each of its checks can fail.
import { hash } from 'node:crypto';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { decodeRecord } from '#main/recording/entry-codec.ts';
import { RESYNC } from '#shared/awp/frames.ts';
import { compareAccounts, compareSent, readRecordings } from '../soak/accounts.ts';
import { actionKey, spanKey } from '../soak/keys.js';
import { judge } from '../soak/verdicts.ts';
import { ROOT } from '../support/environment.ts';
import { readWhole } from '../support/files.ts';
import { readMcap } from '../support/mcap.ts';
import { scratchFolder } from '../support/processes.ts';

const samplesOf = (megabytesAt) =>
  Array.from({ length: 101 }, (_, at) => ({ share: at / 100, pssBytes: 1e6 * megabytesAt(at / 100) }));
const account = { sent: 100, missing: 0, longestSilenceMs: 1000, resumes: 0 };
const whole = { sent: 100, missing: 0 };
const tapped = { video: account, actions: whole, spans: whole, hasFailed: false };
const hiding = { wasHidden: true, liveAgainMs: 300 };
const SOUND = {
  minutes: 30,
  samples: samplesOf(() => 500),
  budgetBytes: 1e8,
  peakDiskBytes: 1e8,
  account,
  tapped,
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
  [
    'a lost video frame',
    { tapped: { ...tapped, video: { ...account, missing: 1 } } },
    ['Video frames not in the file'],
  ],
  [
    'a lost action',
    { tapped: { ...tapped, actions: { ...whole, missing: 1 } } },
    ['Actions not in the file'],
  ],
  ['a lost span', { tapped: { ...tapped, spans: { ...whole, missing: 1 } } }, ['Spans not in the file']],
  [
    'an agent that sent no span',
    { tapped: { ...tapped, spans: { ...whole, sent: 0 } } },
    ['Spans not in the file'],
  ],
  ['an agent that failed', { tapped: { ...tapped, hasFailed: true } }, ['The agent ran to the end']],
  [
    'a reconnect of the agent',
    { tapped: { ...tapped, video: { ...account, resumes: 1 } } },
    ['Connections lost'],
  ],
  ['a missed heartbeat', { account: { ...account, longestSilenceMs: 5001 } }, ['Longest wait for a ping']],
  ['a reconnect', { account: { ...account, resumes: 1 } }, ['Connections lost']],
  ['a slow return', { hiding: { ...hiding, liveAgainMs: 1001 } }, ['Live again after hiding']],
  ['a page that stayed visible', { hiding: { ...hiding, wasHidden: false } }, ['Live again after hiding']],
])('judges %s', (_, change, breaches) => {
  expect(judge({ ...SOUND, ...change }).flatMap(({ check, holds }) => (holds ? [] : check))).toEqual(
    breaches,
  );
});

function archiveOf(sample) {
  const archive = scratchFolder();
  const recording = join(archive, 'only', sample);
  mkdirSync(join(archive, 'only'));
  copyFileSync(join(ROOT, 'test/formats', sample), recording);
  return { archive, recording };
}

it('misses a frame that the world logged and the file lacks, or holds with other bytes', async () => {
  const [auditDir, { archive, recording }] = [scratchFolder(), archiveOf('recording-v1.mcap')];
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
  expect(await compareAccounts(auditDir, await readRecordings(archive))).toMatchObject({
    sent: 3,
    missing: 2,
  });
});

it('misses an action or a span that the agent sent and the file lacks, or holds with other content', async () => {
  const { archive, recording } = archiveOf('reasoning-v2.mcap');
  const records = (await readMcap(recording)).messages
    .filter(({ topic }) => ['control', 'reasoning'].includes(topic))
    .map(({ data }) => JSON.parse(Buffer.from(data).toString()));
  const { span } = records.find((record) => record.span?.spanId);
  const submit = JSON.parse(records.find(({ text }) => text?.includes('"action.submit"')).text).params;
  const sent = [
    ...[submit, { ...submit, action_id: 'other' }, { ...submit, params: { other: 1 } }].map(actionKey),
    ...[span, { ...span, spanId: 'other' }, { ...span, attributes: { other: 1 } }].map(spanKey),
  ];
  const recordings = await readRecordings(archive);
  expect(compareSent(sent, 'action', recordings)).toEqual({ sent: 3, missing: 2 });
  expect(compareSent(sent, 'span', recordings)).toEqual({ sent: 3, missing: 2 });
});
