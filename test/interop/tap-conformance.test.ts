import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runConformance } from '../support/conformance.ts';
import { moveTo, simForTest } from '../support/links.ts';
import { scratchFolder } from '../support/processes.ts';
import { tapForTest } from '../support/taps.ts';

const [TOKEN, APPROVER_TOKEN] = ['conformance-agent', 'conformance-approver'];

/** Lockstep runs the suite without waiting out each move, and still covers the transport. */
const SIM_FLAGS = {
  '--mode': 'lockstep',
  '--token': TOKEN,
  '--approver-token': APPROVER_TOKEN,
  '--stream-binding': 'ws',
  '--features': 'task,approval,transfer,sim',
  '--approval-timeout-ms': '1000',
  '--heartbeat-ms': '2000',
  '--reconnect-window-ms': '6000',
};

/** What a relay could break: credentials, close codes, heartbeats, resumes and streams. */
const AT_STAKE = [
  'SEC-004',
  'SEC-006',
  'CTL-008',
  'CTL-009',
  'DAT-010',
  'SAF-001',
  'SAF-002',
  'SES-010',
  'TRN-012',
  'EMB-003',
  'APR-007',
];

async function verdictsOf(url, { child, auditDir }) {
  const fixture = join(scratchFolder(), 'fixture.json');
  const targets = [
    [0.3, 0.2, 0.5],
    [-0.3, 0.2, 0.3],
    [0, -0.3, 0.6],
  ];
  writeFileSync(
    fixture,
    JSON.stringify({
      moves: targets.map((target) => moveTo(target)),
      outside_envelope: moveTo([2, 0, 0.4]),
      operator: { estop_engage: `kill -USR1 ${child.pid}`, estop_release: `kill -USR2 ${child.pid}` },
      audit_dir: auditDir,
      approver_token: APPROVER_TOKEN,
      approval_action: { type: 'park', params: {} },
    }),
  );
  const suite = await runConformance(['world', url, '--fixture', fixture, '--json'], {
    AWP_TOKEN: TOKEN,
  });
  const verdicts = JSON.parse(suite.stdout).requirements.map(({ id, outcome }) => [id, outcome]);
  // The suite sees a redelivery (AWP-LIF-009) only by chance, so only a failure of that one counts.
  return Object.fromEntries(verdicts.filter(([id, outcome]) => id !== 'AWP-LIF-009' || outcome === 'fail'));
}

test(
  'awp-conformance gives the same verdicts through the tap as without it',
  { timeout: 300_000 },
  async () => {
    const flags = Object.entries(SIM_FLAGS).flat();
    const [plain, behindTap] = await Promise.all([simForTest(...flags), simForTest(...flags)]);
    const { tap, entries, ofKind } = await tapForTest(behindTap.url);
    const [direct, tapped] = await Promise.all([
      verdictsOf(plain.url, plain),
      verdictsOf(tap.url, behindTap),
    ]);

    expect(tapped).toEqual(direct);
    expect(AT_STAKE.filter((id) => tapped[`AWP-${id}`] !== 'pass')).toEqual([]);
    expect(ofKind('frame').some(({ binding }) => binding === 'stream')).toBe(true);
    expect(JSON.stringify(entries)).not.toMatch(new RegExp(`${TOKEN}|${APPROVER_TOKEN}`));
  },
);
