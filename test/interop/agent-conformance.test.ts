import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { CLI_ARGS, peer } from '../support/environment.ts';
import { moveTo } from '../support/links.ts';
import { runToEnd, scratchFolder } from '../support/processes.ts';

const FRAMES = {
  proprio: { p_m: [0, 0, 0.4], v_mps: [0, 0, 0] },
  arm_state: { phase: 'idle', target_m: null, action_id: null },
};

/** docs/conformance.md names the evidence for each of these. */
const MANUAL = {
  streaming: ['AWP-DAT-008', 'AWP-VER-009'],
  lockstep: ['AWP-DAT-001', 'AWP-DAT-008', 'AWP-DAT-009', 'AWP-VER-009'],
};

/**
 * The suite plants its gap after a channel's third frame. At 50 Hz that is just as the channel moves to its
 * stream, whose resync frame can overtake the gap and rightly hide it (AWP-TRN-012, AWP-DAT-009).
 */
function slowed(manifestText) {
  const manifest = JSON.parse(manifestText);
  for (const channel of manifest.observation_channels) {
    if (channel.rate_hz !== null) Object.assign(channel, { rate_hz: 5, stale_after_ms: 500 });
  }
  return JSON.stringify(manifest);
}

const scriptFor = (mode) => ({
  embodiment: 'arm_01',
  steps: [
    { submit: { ...moveTo([0.1, 0, 0.4]), valid_for_ms: 1000 } },
    { submit: moveTo([0, 0.1, 0.4]), as: 'second', expect: 'admitted' },
    mode === 'lockstep' ? { tick: 2 } : { wait_ms: 50 },
    { cancel: 'second' },
    { await: 'second', expect: 'cancelled' },
    { submit: { type: 'stop' } },
    // Long enough for a heartbeat from the world, and for a receiver report.
    { wait_ms: mode === 'lockstep' ? 500 : 1700 },
  ],
});

test.concurrent.for(['streaming', 'lockstep'])(
  'awp-conformance finds `run` conformant in %s',
  { timeout: 180_000 },
  async (mode, { expect }) => {
    const folder = scratchFolder();
    const file = (name, text) => {
      writeFileSync(join(folder, name), text);
      return join(folder, name);
    };
    const manifest = await runToEnd(peer('awp-sim'), ['manifest', '--mode', mode]);
    const suite = await runToEnd(peer('awp-conformance'), [
      ...['agent', '--mode', mode, '--out', folder],
      ...['--manifest', file('manifest.json', slowed(manifest.stdout))],
      ...['--frames', file('frames.json', JSON.stringify(FRAMES))],
      ...['--', process.execPath, ...CLI_ARGS, 'run', '{url}', '--token', '{token}'],
      ...['--script', file('script.json', JSON.stringify(scriptFor(mode)))],
    ]);
    expect(suite.code, suite.stdout + suite.stderr).toBe(0);

    const { claim, requirements, specification } = JSON.parse(
      readFileSync(join(folder, 'report.json'), 'utf8'),
    );
    expect(requirements.filter(({ outcome }) => ['fail', 'warn', 'untested'].includes(outcome))).toEqual([]);
    expect(claim.status).toBe('conformant');
    expect(claim.manual_evidence_required.toSorted()).toEqual(MANUAL[mode]);

    const docs = readFileSync(new URL('../../docs/conformance.md', import.meta.url), 'utf8');
    for (const words of [claim.wording, specification, ...MANUAL[mode]]) expect(docs).toContain(words);
  },
);
