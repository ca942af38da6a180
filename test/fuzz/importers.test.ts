import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { exportSource } from '#main/analysis/exports/export-source.ts';
import { summarizeFile } from '#main/analysis/file-summary.ts';
import { openFile } from '#main/sources/file/open-file.ts';
import { createAnswers } from '#main/analysis/queries/answers.ts';
import { ProblemError } from '#shared/base/problem.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { chained, smallAudit } from '../support/logs.ts';
import { holds, PATIENT } from './holds.ts';
import { mutatedBytes, mutatedValue, place } from './mutations.ts';
import { SAMPLE_RECORDING, toJsonLines, traces } from './sessions.ts';
import { everyPanelQuery } from '../support/panel-queries.ts';

const signal = new AbortController().signal;
const formats = fc.constantFrom('mcap', 'trace', 'csv', 'parquet', 'foxglove', 'report');
const audits = fc.boolean().map((isBundle) => smallAudit({ isBundle }));
const asChain = (records) => Buffer.from(`${chained(records).join('\n')}\n`);

/** Nothing, if the work is refused in words. Any other error is a fault. */
const unlessRefused = (work) =>
  work().catch((error) => {
    if (!(error instanceof ProblemError) || error.problem.kind === 'internal') throw error;
  });

/** Opens bytes as a file, asks it what the panels ask, exports it, and returns its summary. */
async function explore(bytes, format = undefined) {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'in'), bytes);
  let reading;
  try {
    const isRead = await unlessRefused(async () => {
      reading = await openFile(join(folder, 'in'), { scratchFolder: folder });
      await reading.read({ signal, isFinal: true, onProgress() {} });
      return true;
    });
    if (!isRead) return undefined;
    const { source, evidenceId, paths, status } = reading;
    const summary = summarizeFile(reading);
    const answers = createAnswers(source);
    for (const [name, args] of everyPanelQuery(summary.channels[0]?.name ?? ''))
      while (answers[name](args, source.endNs)?.isComplete === false);
    const subject = { source, markers: [], evidenceId, paths, file: status };
    const request = { format, path: join(folder, 'out') };
    if (format) await unlessRefused(() => exportSource(subject, request, signal, () => {}));
    return summary;
  } finally {
    await reading?.source.close();
    rmSync(folder, { recursive: true });
  }
}

test.for([
  ['an audit log with damaged bytes', () => mutatedBytes(audits.map(asChain))],
  ['an audit log with wrong values', () => mutatedValue(audits).map(asChain)],
  ['a damaged gzip of a log', () => mutatedBytes(audits.map((records) => gzipSync(asChain(records))))],
  ['a trace with damaged bytes', async () => mutatedBytes((await traces()).map(toJsonLines))],
  ['a trace with wrong values', async () => mutatedValue(await traces(), 8).map(toJsonLines)],
  ['a damaged recording', () => mutatedBytes(fc.constant(readFileSync(SAMPLE_RECORDING)))],
])('%s is refused in words, or can be browsed and exported', PATIENT, async ([, files]) => {
  const isContained = fc.asyncProperty(await files(), formats, async (bytes, format) => {
    const summary = await explore(bytes, format);
    if (summary) expect(summary.to_s).toBeLessThan(Infinity);
  });
  await holds(isContained, 12);
});

test('a line of noise in a trace costs only itself', PATIENT, async () => {
  const noise = fc
    .uint8Array()
    .map((bytes) => Buffer.of(0x21, ...bytes.filter((byte) => byte !== 0x0a), 0x0a));
  const isLocal = fc.asyncProperty(await traces(), place, noise, async (lines, anywhere, line) => {
    const at = 1 + (anywhere % lines.length);
    const whole = await explore(toJsonLines(lines));
    const noisy = await explore(
      Buffer.concat([toJsonLines(lines.slice(0, at)), line, toJsonLines(lines.slice(at))]),
    );
    const gist = ({ channels, actions }) => [channels, actions.map(({ id, state }) => [id, state])];
    expect([noisy.skipped_lines, gist(noisy)]).toEqual([[at + 1], gist(whole)]);
  });
  await holds(isLocal, 8);
});
