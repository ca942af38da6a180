import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { runConformance } from '#test/support/conformance.ts';
import { scratchFolder, startStudio } from '#test/support/processes.ts';

const [TOKEN, APPROVER_TOKEN] = ['conformance-agent', 'conformance-approver'];

/**
 * The suite waits out each of these, yet they must outlast its own stalls: it spends up to a second and a half
 * of CPU on each manifest that it reads, and sends no ping meanwhile.
 */
const TIMINGS = {
  '--heartbeat-ms': 4000,
  '--watchdog-ms': 4000,
  '--command-watchdog-ms': 600,
  '--reconnect-window-ms': 10_000,
  '--approval-timeout-ms': 4000,
  '--max-basis-age-ms': 5000,
  // At full rates the suite needs half a core to validate one session's frames, and falls behind without it.
  '--max-rate-hz': 2,
};

const pose = (x, degrees) => {
  const half = (degrees * Math.PI) / 360;
  return { frame: 'world', p_m: [x, 0, 0], q: [0, 0, Math.sin(half), Math.cos(half)] };
};

const fixtureFor = (mode, pid, auditDir) => ({
  embodiment: 'robot_01',
  // Short hops that each end in a quarter turn, at a crawl where there is a watchdog for them to outlast.
  moves: [1, 2, 3, 4, 5, 6].map((hop) => ({
    type: 'drive_to',
    params: { pose: pose(hop * 0.15, 90), ...(mode === 'streaming' && { max_speed_mps: 0.1 }) },
  })),
  extended_min_ms: 1000,
  extended_min_ticks: 20,
  invalid: { type: 'pick', params: { entity: 'no_such_crate' } },
  outside_envelope: { type: 'drive_to', params: { pose: pose(40, 0) } },
  initial_state: 'stocked',
  operator: { estop_engage: `kill -USR1 ${pid}`, estop_release: `kill -USR2 ${pid}` },
  audit_dir: auditDir,
  approver_token: APPROVER_TOKEN,
  approval_action: { type: 'rush_to', params: { pose: pose(-0.1, 180), speed_mps: 1.5 } },
  servo: {
    action: { type: 'drive', params: {} },
    setpoint: { v_mps: 0.1, yaw_rate_radps: 0 },
    violation: { v_mps: 9, yaw_rate_radps: 0 },
  },
});

const EXERCISED = {
  approval: ['AWP-APR-001', 'AWP-APR-002', 'AWP-APR-003', 'AWP-APR-004', 'AWP-APR-007'],
  transfer: ['AWP-EMB-003'],
  eStop: ['AWP-EVT-002'],
  audit: ['AWP-AUD-001', 'AWP-AUD-003', 'AWP-AUD-006'],
  streams: ['AWP-TRN-012', 'AWP-TRN-013'],
};

const CASES = [
  {
    mode: 'streaming',
    also: ['AWP-CMD-005', 'AWP-CMD-006', 'AWP-CMD-008', 'AWP-SAF-004'],
    // The suite tries seeds and snapshots only in lockstep.
    skipped: ['AWP-REP-001', 'AWP-REP-002'],
  },
  { mode: 'lockstep', also: ['AWP-REP-001', 'AWP-REP-002', 'AWP-TIM-014'], skipped: [] },
];

test.concurrent.for(CASES)(
  'awp-conformance finds no failure in a $mode Depot',
  { timeout: 600_000 },
  async ({ mode, also, skipped }, { expect, onTestFinished }) => {
    const [auditDir, fixture] = [scratchFolder(), join(scratchFolder(), 'fixture.json')];
    const flags = [
      '--mode',
      mode,
      '--port',
      '0',
      '--audit-dir',
      auditDir,
      ...Object.entries(TIMINGS).flat().map(String),
    ];
    const depot = await startStudio(['world', ...flags], {
      AWP_TOKEN: TOKEN,
      AWP_APPROVER_TOKEN: APPROVER_TOKEN,
    });
    onTestFinished(() => depot.stop());
    writeFileSync(fixture, JSON.stringify(fixtureFor(mode, depot.child.pid, auditDir)));

    const suite = await runConformance(['world', depot.url, '--fixture', fixture, '--json'], {
      AWP_TOKEN: TOKEN,
    });
    const { claim, requirements } = JSON.parse(suite.stdout);

    const failures = requirements.filter(({ outcome }) => outcome === 'fail');
    expect(failures, failures.map(({ detail }) => detail).join('\n')).toEqual([]);
    const passed = requirements.filter(({ outcome }) => outcome === 'pass').map(({ id }) => id);
    expect(passed).toEqual(expect.arrayContaining([...Object.values(EXERCISED).flat(), ...also]));
    // The suite has no test for scene graphs or a second concurrency group, so no world with them can claim more.
    expect(claim.status).toBe('self-assessed');
    // It sees a redelivery (AWP-LIF-009) only if a status happens to fall just before it cuts a connection.
    expect(claim.untested.filter((id) => id !== 'AWP-LIF-009')).toEqual([
      'AWP-PRE-006',
      ...skipped,
      'AWP-SCN-001',
      'AWP-SCN-003',
    ]);
    expect(depot.output.stderr).not.toContain('error');
  },
);
