// Valid sessions to start from, as the lines of wire traces.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { toInline } from '#main/awp/inline-frames.ts';
import { ROOT } from '#test/support/environment.ts';
import { readWhole } from '#test/support/files.ts';
import { happenings, perform } from '#test/support/random-session.ts';
import { recordedSession } from '#test/support/recorded-session.ts';

export const SAMPLE_RECORDING = join(ROOT, 'test/formats/recording-v1.mcap');

function traceOf(list) {
  const lines = [];
  const session = recordedSession({ service: { create() {}, close() {} } });
  session.add = ({ author, text, frame }) => {
    const msg = frame ? { jsonrpc: '2.0', method: 'obs.frame', params: toInline(frame) } : JSON.parse(text);
    lines.push({ from: author, msg });
    return ++session.timeNs;
  };
  perform(session, list);
  return lines;
}

/** Random sessions on a small world, and a real one. Call it inside a test. */
export async function traces() {
  const { path } = await (await readWhole(SAMPLE_RECORDING)).export('trace');
  const real = readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const random = fc.sample(happenings, { seed: 1, numRuns: 30 }).map(traceOf);
  return fc.oneof(fc.constant(real), fc.constantFrom(...random));
}

export const toJsonLines = (lines) => Buffer.from(lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
