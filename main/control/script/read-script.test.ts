import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '#test/support/environment.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { parseScript, readScript } from './read-script.ts';

const STOP = { submit: { type: 'stop', params: {} }, expect: 'completed' };
const SCRIPT = { embodiment: 'arm_01', task: 'Räum auf.', steps: [STOP] };
const TEXT = JSON.stringify(SCRIPT, null, 2);

function problemWith(content) {
  try {
    parseScript(
      Buffer.from(
        typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content),
      ),
    );
  } catch (error) {
    return error.problem;
  }
  throw new Error('It was accepted');
}

test('reads a file from Windows as it does a clean one', () => {
  expect(parseScript(Buffer.from(`\ufeff${TEXT.replaceAll('\n', '\r\n')}`))).toEqual(SCRIPT);
});

test.for(['latin1', 'utf16le'])('refuses %s rather than misread it', (encoding) => {
  expect(problemWith(Buffer.from(TEXT, encoding)).title).toBe('The script is not UTF-8 text');
});

test('names the line of a syntax error', () => {
  expect(problemWith('{\n  "steps": [],\n}').detail).toMatch(/on line 3$/);
});

test('says that a newer version is newer, whatever else is in it', () => {
  expect(problemWith({ version: 3, scenes: [] }).title).toBe('The script is for a newer AWP Studio');
});

test('refuses a file over the size limit', async () => {
  const file = join(scratchFolder(), 'huge.json');
  writeFileSync(file, TEXT.padEnd(9 * 1024 * 1024));
  await expect(readScript(file)).rejects.toThrow('too large');
});

test.for([
  [{ embodyment: 'arm_01' }, '/embodyment', 'not a known field'],
  [{ steps: undefined }, '/steps', 'required'],
  [{ embodiments: ['arm_02'] }, '/embodiments', 'cannot stand beside'],
  [{ embodiment: undefined }, '/steps/0', 'needs an "embodiment"'],
  [{ channels: [{ channel: 'proprio', rate: 5 }] }, '/channels/0/rate', 'not a known field'],
  [{ steps: [STOP, 'stop'] }, '/steps/1', 'must be object'],
  [{ steps: [{ wait: 5 }] }, '/steps/0', 'exactly one of'],
  [{ steps: [{ ...STOP, tick: 1 }] }, '/steps/0', 'exactly one of'],
  [{ steps: [{ submit: { type: 'stop', parms: {} } }] }, '/steps/0/submit/parms', 'not a known field'],
  [{ steps: [{ ...STOP, expect: 'done' }] }, '/steps/0/expect', '"completed"'],
  [{ steps: [{ ...STOP, error: 'AWP_BUSY' }] }, '/steps/0/error', '"refused"'],
  [{ steps: [{ ...STOP, expect: 'admitted', reason: 'e_stop' }] }, '/steps/0/reason', 'ends'],
  [{ steps: [{ cancel: 'a' }, { ...STOP, as: 'a' }] }, '/steps/0/cancel', 'no earlier action'],
  [
    {
      steps: [
        { ...STOP, as: 'a' },
        { ...STOP, as: 'a' },
      ],
    },
    '/steps/1/as',
    'earlier action',
  ],
  [{ steps: [{ reset: {} }] }, '/steps/0', '"reset" in "admin"'],
  [{ admin: ['restore'], steps: [{ restore: 'start' }] }, '/steps/0/restore', 'no earlier snapshot'],
])('refuses %j at %s', ([change, path, words]) => {
  expect(problemWith({ ...SCRIPT, ...change }).violations).toEqual([
    { path, message: expect.stringContaining(words) },
  ]);
});

test.for([1, 2])('reads the sample of version %i', async (version) => {
  expect(await readScript(join(ROOT, `test/formats/script-v${version}.json`))).toMatchObject({ version });
});

test.for([
  [{ assert: 'a and b' }, '/steps/1/assert', 'Write &&'],
  [{ setpoints: [{ value: {} }], action: 's' }, '/steps/1', 'for_ms, until'],
  [{ setpoints: [{ value: {} }], action: 's', until: 'a.b' }, '/steps/1/until', 'timeout_ms'],
  [{ setpoints: [{ value: {} }], action: 't', for_ms: 5 }, '/steps/1/action', 'no earlier action'],
  [
    { setpoints: [{ value: {} }, { value: {} }], action: 's', for_ms: 5 },
    '/steps/1/setpoints/1/at_ms',
    'must be given',
  ],
  [
    { setpoints: [{ at_ms: 5, value: {} }], action: 's', for_ms: 5 },
    '/steps/1/setpoints/0/at_ms',
    'less than',
  ],
])('refuses %j', ([step, path, words]) => {
  const steps = [{ submit: { type: 'servo' }, expect: 'admitted', as: 's' }, step];
  expect(problemWith({ ...SCRIPT, steps }).violations).toEqual([
    { path, message: expect.stringContaining(words) },
  ]);
});

test('refuses a newer step in a script that says it is version 1', () => {
  expect(problemWith({ version: 1, steps: [{ assert: 'a.b' }] }).violations[0].message).toBe(
    'needs "version": 2',
  );
});
