// Whatever happens to a file, nothing that presents it may pass lost data off as whole.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { withRecording } from '#main/analysis/recording.ts';
import { createDataService } from '#main/studio/data/data-service.ts';
import { mergeTracks } from '#main/recording/store.ts';
import { fileWarnings } from '#shared/model/file-warnings.ts';
import { caseFile, fileCommand } from '../support/file-commands.ts';
import { fileWith } from '../support/logs.ts';
import { repacked } from '../support/mcap.ts';
import { scratchFolder } from '../support/processes.ts';
import { perform } from '../support/random-session.ts';
import { recordedSession } from '../support/recorded-session.ts';
import { holds, PATIENT } from './holds.ts';
import { place } from './mutations.ts';

const linesOf = (bytes) => bytes.toString().split('\n').slice(0, -1);
const editLines = (bytes, at, edit) => {
  const lines = linesOf(bytes);
  const index = at % lines.length;
  return Buffer.from(
    lines
      .toSpliced(index, 1, ...edit(lines[index]))
      .map((line) => `${line}\n`)
      .join(''),
  );
};

/** A `cut` of any kind takes only the end. */
const DAMAGES = {
  cut: (bytes, at) => bytes.subarray(0, at % bytes.length),
  'cut between lines': (bytes, at) => bytes.subarray(0, bytes.lastIndexOf('\n', at % (bytes.length - 1)) + 1),
  'flipped bit': (bytes, at, more) =>
    bytes.map((byte, index) => (index === at % bytes.length ? byte ^ (1 << (more % 8)) : byte)),
  'zeroed stretch': (bytes, at, more) =>
    Buffer.from(bytes).fill(
      0,
      at % bytes.length,
      Math.min(bytes.length, (at % bytes.length) + 1 + (more % 64)),
    ),
  'dropped stretch': (bytes, at, more) =>
    Buffer.concat([
      bytes.subarray(0, at % bytes.length),
      bytes.subarray((at % bytes.length) + 1 + (more % 600)),
    ]),
  'dropped line': (bytes, at) => editLines(bytes, at, () => []),
  'garbled line': (bytes, at, more) =>
    editLines(bytes, at, (line) => [`${line.slice(0, more % (line.length - 1))}�#`]),
};
const BYTE_DAMAGES = ['cut', 'flipped bit', 'zeroed stretch', 'dropped stretch'];

/** Each record that a file yields, or nothing if it is refused. */
const recordsOf = (path) =>
  withRecording(path, { scratchFolder: scratchFolder() }, ({ source: { store, fromNs } }) =>
    [...mergeTracks(store.tracks, fromNs - 1, Infinity)].map((each) =>
      JSON.stringify([each, String(store.header.epochNs)]),
    ),
  ).catch(() => undefined);

/** What the engine tells the window of a file, once it has been read. A refusal is shown in place of the file. */
async function windowOn(path, home) {
  let onFile;
  const ended = new Promise(
    (resolve) => (onFile = (_, { status }) => status.phase !== 'reading' && resolve(status)),
  );
  const service = createDataService({ onFile, onRevised() {}, onExportProgress() {} });
  await service.openLibrary(home);
  try {
    await service.read('file', path);
  } catch (refusal) {
    return { isComplete: false, banners: [refusal.message] };
  }
  const status = await ended;
  const findings = service.query('file', 'findings', {}, 'live');
  await service.close('file');
  const banners = [status.problem, ...fileWarnings(status).filter(({ kind }) => kind !== 'note')];
  return {
    isComplete: status.isComplete,
    findings,
    banners: banners.filter(Boolean).map(({ title }) => title),
  };
}

async function expectLossShown(original, path, isOnlyCut) {
  const folder = scratchFolder();
  const check = await fileCommand('check', path, '--json');
  const ofFile = check.json.findings.filter(({ side }) => side === 'log').map(({ severity }) => severity);
  expect(ofFile).not.toEqual([]);
  if (!isOnlyCut) expect(ofFile).toContain('error');
  if (!isOnlyCut) expect(check.code).toBeGreaterThan(0);

  const diff = await fileCommand('diff', original, path, '--json');
  if (diff.code !== 2)
    expect(diff.json).toMatchObject(isOnlyCut ? { complete: false } : { complete: false, same: false });
  if (!isOnlyCut) expect(diff.code).toBeGreaterThan(0);

  const info = await fileCommand('info', path, '--json');
  if (info.code !== 2) expect(info.json.complete).toBe(false);

  const out = (format) => join(folder, format);
  const exported = (format) => fileCommand('export', path, '--format', format, '--out', out(format));
  if ((await exported('report')).code === 0)
    expect(readFileSync(out('report'), 'utf8')).toContain('This evidence is not complete');
  // Exporting must not launder it.
  for (const format of ['mcap', 'trace'])
    if ((await exported(format)).code === 0)
      expect((await fileCommand('info', out(format), '--json')).json?.complete, format).not.toBe(true);

  const { isComplete, banners, findings } = await windowOn(path, folder);
  expect(isComplete).toBe(false);
  expect(banners).not.toEqual([]);
  if (info.code !== 2) expect(findings.map(({ side }) => side)).toContain('log');
}

async function damageIsShown(
  bytes,
  names,
  numRuns,
  { isUnseen = () => false, takesOnlyEnd = () => false } = {},
) {
  const original = fileWith(bytes);
  const whole = await recordsOf(original);
  expect((await fileCommand('info', original, '--json')).json.complete).toBe(true);
  expect(await windowOn(original, scratchFolder())).toMatchObject({ isComplete: true, banners: [] });
  let losses = 0;
  const property = fc.asyncProperty(
    fc.noBias(fc.constantFrom(...names)),
    place,
    place,
    async (name, at, more) => {
      const damaged = Buffer.from(DAMAGES[name](bytes, at, more));
      const path = fileWith(damaged);
      const records = await recordsOf(path);
      if (isDeepStrictEqual(records, whole) || isUnseen(damaged, records, whole)) return;
      losses += 1;
      const isPrefix = bytes.subarray(0, damaged.length).equals(damaged);
      await expectLossShown(original, path, isPrefix || takesOnlyEnd(damaged));
    },
  );
  await holds(property, numRuns);
  expect(losses).toBeGreaterThan(numRuns / 3);
}

describe('damage is never presented as whole', PATIENT, () => {
  async function recording() {
    vi.useFakeTimers();
    const session = recordedSession();
    const whats = ['frame', 'submit', 'frame', 'ping', 'progress', 'frame', 'fail', 'frame'];
    perform(
      session,
      whats.map((what) => ({ what, waitMs: 300 })),
      () => vi.advanceTimersByTime(300),
    );
    vi.useRealTimers();
    await session.close();
    return session.place.file;
  }

  it('in a recording', async () => damageIsShown(readFileSync(await recording()), BYTE_DAMAGES, 100));

  it('in a recording that another tool has repacked', async () =>
    damageIsShown(await repacked(await recording()), BYTE_DAMAGES, 30));

  it('in a gzipped recording', async () => {
    // Damaged data may ask for more than the file has, which is all that a cut shows of itself.
    await damageIsShown(gzipSync(readFileSync(await recording())), BYTE_DAMAGES, 10, {
      takesOnlyEnd: () => true,
    });
  });

  it.each(['clean-bundle', 'other-vocabulary'])('in the log %s', async (name) => {
    const bytes = readFileSync(caseFile(name));
    const lastLineAt = bytes.lastIndexOf('\n', -2) + 1;
    const keepsUpTo = (end, damaged) => damaged.subarray(0, end).equals(bytes.subarray(0, end));
    await damageIsShown(bytes, Object.keys(DAMAGES), 40, {
      // No later hash covers the last line, so a value that is changed there leaves no trace.
      isUnseen: (damaged, records, whole) =>
        keepsUpTo(lastLineAt, damaged) &&
        records?.length === whole.length &&
        !records.join().includes('log_fault'),
      takesOnlyEnd: (damaged) => damaged.at(-1) !== 0x0a,
    });
  });

  it('in a gzipped log', async () => {
    // Damaged data may ask for more than the file has, which is all that a cut shows of itself.
    await damageIsShown(gzipSync(readFileSync(caseFile('clean-bundle'))), BYTE_DAMAGES, 20, {
      takesOnlyEnd: () => true,
    });
  });

  it('in a wire trace, which has no hashes to show a changed value or a removed line', async () => {
    const out = join(scratchFolder(), 'trace.jsonl');
    await fileCommand('export', caseFile('clean-bundle'), '--format', 'trace', '--out', out);
    await damageIsShown(readFileSync(out), ['cut', 'garbled line'], 20, {
      isUnseen: (damaged, records) =>
        records &&
        /}\n?$/.test(damaged) &&
        isJson(damaged.toString().trimEnd().split('\n').at(-1)) &&
        !damaged.includes('�'),
    });
  });
});

function isJson(text) {
  try {
    return JSON.parse(text) !== undefined;
  } catch {
    return false;
  }
}
