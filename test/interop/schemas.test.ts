import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { fullFormats } from 'ajv-formats/dist/formats.js';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { NOTIFICATIONS, REQUESTS } from '#shared/awp/methods.ts';
import { canonicalId, SCHEMAS } from '#shared/awp/schemas/registry.ts';
import { conforms } from '#shared/awp/validation.ts';
import { valueAt } from '#shared/base/json.ts';
import { readSpec, SPEC } from '../support/canonical-spec.ts';
import { peer } from '../support/environment.ts';
import { runToEnd, scratchFolder } from '../support/processes.ts';

const MUTATIONS_PER_SCHEMA = 4000;
const canonicalFiles = readdirSync(join(SPEC, 'schemas')).filter((file) => file.endsWith('.schema.json'));
const canonical = new Ajv2020({
  strict: false,
  logger: false,
  formats: { 'date-time': fullFormats['date-time'] },
});
for (const file of canonicalFiles) canonical.addSchema(readSpec('schemas', file));

const task = { content: [{ type: 'text', text: 'Park.' }] };
const stats = { count: 1, p50: 2, p95: 3, max: 4 };
const snapshot = { snapshot_token: 'snap_0123456789' };

/** Messages that none of awp-sim's scenarios sends. Each is checked against the canonical schema below. */
const samples = {
  'action-ref': [{ action_id: 'a' }],
  'approval-requested': [
    {
      ...{ approval_id: 'p', action_id: 'a', type: 'park', params: {}, expires_at_ns: 1, task },
      requester: { session: 's', embodiment: 'arm_01' },
    },
  ],
  'approval-respond': [
    {
      ...{ approval_id: 'p', decision: 'approve', note: 'fine' },
      standing: { scope: { type: 'park', predicate: {} }, expires_at_ns: 1 },
    },
  ],
  'obs-report': [
    {
      window_ms: 1000,
      sync: { offset_ns: -1, rtt_ns: 2, samples: 3 },
      channels: { 1: { frames: 1, gaps: 0, jitter_ns: 1, staleness_ns: stats } },
      decision_latency_ns: stats,
    },
  ],
  reset: [{ initial_state: 'home', seed: 1 }],
  'reset-result': [{ tick: 0 }],
  restore: [snapshot],
  'session-open': [
    { mode: 'lockstep', embodiments: ['a', 'b'], admin: ['reset'], seed: 1, task, action_types: ['stop'] },
    { mode: 'streaming', embodiment: 'a', takeover: true, transfer_token: 'tt_0123456789abcdef' },
  ],
  'session-transfer': [{ expires_in_ms: 30_000 }],
  'session-transfer-result': [{ transfer_token: 'tt_0123456789abcdef', expires_in_ms: 30_000 }],
  'snapshot-result': [snapshot],
  subscribe: [{ channels: [{ channel: 'proprio', rate_hz: 5 }] }],
  'subscribe-result': [{ granted: [{ channel: 'proprio', rate_hz: null, channel_id: 1 }] }],
  'task-update': [{ task }],
  unsubscribe: [{ channels: ['proprio'] }],
  'world-event': [
    { event: 'world_resetting', status_seq: 1, ts_mono_ns: 0, detail: { initiator: 's', kind: 'reset' } },
  ],
};

const add = (name, ...values) => (samples[name] ??= []).push(...values);

function addTrace(text) {
  const methods = new Map();
  for (const { from, msg } of text.trim().split('\n').map(JSON.parse)) {
    const { id, method, params = {}, result, error } = msg ?? {};
    if (method && id !== undefined) methods.set(`${from === 'agent' ? 'world' : 'agent'} ${id}`, method);
    if (method) add(id === undefined ? NOTIFICATIONS[method] : REQUESTS[method].params, params);
    if (result) add(REQUESTS[methods.get(`${from} ${id}`)].result, result);
    if (error) add('error', error);
  }
}

beforeAll(async () => {
  const folder = scratchFolder();
  await runToEnd(peer('awp-sim'), ['scenarios', '--out', folder]);
  for (const file of readdirSync(folder).filter((name) => name.endsWith('.jsonl'))) {
    addTrace(readFileSync(join(folder, file), 'utf8'));
  }
  for (const [mode, feature] of Object.entries({ streaming: 'servo', lockstep: 'sim' })) {
    const flags = ['--mode', mode, '--features', `task,approval,blend,gripper,${feature}`];
    const manifest = JSON.parse((await runToEnd(peer('awp-sim'), ['manifest', ...flags])).stdout);
    samples['world-manifest'].unshift(manifest);
    add('embodiment', ...manifest.embodiments);
    add('observation-channel', ...manifest.observation_channels);
    add('action-schema', ...manifest.action_schemas);
    add('safety-policy', manifest.safety_policy);
  }
  add('frame-tree', samples['session-ready'][0].frame_tree);
}, 120_000);

const pathsIn = (value, path = []) =>
  typeof value === 'object' && value !== null
    ? Object.keys(value).flatMap((key) => [[...path, key], ...pathsIn(value[key], [...path, key])])
    : [];

const REPLACEMENTS = [
  ...[undefined, null, true, false, [], {}, ['x', 'x'], [{}], { unknown: 1 }],
  ...[-1, 0, 0.5, 1, 2, 99, 100, 999, 1023, 256, 65_536, 2 ** 53 - 1, 2 ** 53, -(2 ** 53)],
  ...['', 'x', 'two words', '9lives', 'x-acme.thing', 'x'.repeat(15), 'x'.repeat(129)],
  ...['streaming', 'lockstep', 'failed', 'closed', 'inline', 'e_stop_engaged', 'world_resetting'],
];

/** One value replaced or removed, in one of the samples that differ in shape. */
function mutations(values) {
  const shapes = new Map(values.map((value) => [JSON.stringify(pathsIn(value)), value]));
  const places = [...shapes.values()].flatMap((value) =>
    [...pathsIn(value), ['unknown']].map((path) => ({ value, path })),
  );
  return fc.tuple(fc.nat(places.length - 1), fc.constantFrom(...REPLACEMENTS)).map(([index, replacement]) => {
    const { value, path } = places[index];
    const mutant = structuredClone(value);
    valueAt(mutant, path.slice(0, -1))[path.at(-1)] = replacement;
    return {
      change: `/${path.join('/')} = ${JSON.stringify(replacement)}`,
      mutant: JSON.parse(JSON.stringify(mutant)),
    };
  });
}

test('every canonical schema, and every shared definition, has one of ours', () => {
  expect(
    Object.keys(SCHEMAS)
      .map((name) => `${name}.schema.json`)
      .sort(),
  ).toEqual(canonicalFiles.sort());
  const canonicalDefs = readSpec('schemas', 'common.schema.json').$defs;
  expect(Object.keys(SCHEMAS.common.$defs).sort()).toEqual(Object.keys(canonicalDefs).sort());
});

test.for(Object.keys(SCHEMAS).filter((name) => name !== 'common'))(
  '%s gives the canonical verdicts',
  (name) => {
    const isValid = canonical.getSchema(canonicalId(name));
    expect(samples[name].filter((sample) => !isValid(sample) || !conforms(name, sample))).toEqual([]);

    const mutants = fc.sample(mutations(samples[name]), {
      seed: 1,
      numRuns: MUTATIONS_PER_SCHEMA,
      unbiased: true,
    });
    const disagreements = mutants
      .filter(({ mutant }) => conforms(name, mutant) !== isValid(mutant))
      .map(({ change, mutant }) => `${change} is ${isValid(mutant) ? 'valid' : 'invalid'}`);
    expect([...new Set(disagreements)]).toEqual([]);
  },
);
