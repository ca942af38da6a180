import { hash } from 'node:crypto';
import {
  appendFileSync,
  readFileSync,
  renameSync,
  rmSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { ROOT } from '#test/support/environment.ts';
import { caseFile } from '#test/support/file-commands.ts';
import { readWhole } from '#test/support/files.ts';
import { eventually } from '#test/support/links.ts';
import { fileWith } from '#test/support/logs.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { dataService } from '#test/support/recorded-session.ts';
import { compareRuns } from '../analysis/queries/compare-runs.ts';

const LOG = readFileSync(caseFile('clean-bundle'));
const LONGER_LOG = readFileSync(caseFile('nan-payloads'));
const RECORDING = readFileSync(join(ROOT, 'test/formats/recording-v1.mcap'));

const CHANGES = {
  replaced: (path) => renameSync(fileWith(LONGER_LOG), path),
  overwritten: (path) => writeFileSync(path, Buffer.concat([LONGER_LOG, RECORDING])),
  truncated: (path) => truncateSync(path, 500),
  deleted: (path) => rmSync(path),
};
const reportOf = async (file) => readFileSync((await file.export('report')).path, 'utf8');

describe.each(Object.entries(CHANGES))('once an open file is %s', (_, change) => {
  async function changed(bytes) {
    const path = fileWith(bytes);
    const file = await readWhole(path);
    change(path);
    return file;
  }

  it('a log’s report has the hash of what was read, and a recording’s is refused', async () => {
    expect(await reportOf(await changed(LOG))).toMatch(
      new RegExp(`${hash('sha256', LOG)}.*changed since it was read`),
    );
    await expect(reportOf(await changed(RECORDING))).rejects.toThrow('while it was open');
  });
});

it('exports and compares nothing of a recording that was written over, and all of one that was only deleted', async () => {
  const [lost, deleted] = [fileWith(RECORDING), fileWith(RECORDING)];
  const [ofLost, ofDeleted] = [await readWhole(lost), await readWhole(deleted)];
  CHANGES.overwritten(lost);
  CHANGES.deleted(deleted);
  await expect(ofLost.export('mcap')).rejects.toThrow('while it was open');
  const compared = compareRuns(ofDeleted.source, ofLost.source, new AbortController().signal);
  await expect(compared).rejects.toThrow('while it was open');
  expect((await readWhole((await ofDeleted.export('mcap')).path)).info.actions).toEqual(
    ofDeleted.info.actions,
  );
});

it('tells the tab of each change, and takes neither a touch nor an append for one', async () => {
  const service = dataService();
  await service.openLibrary(scratchFolder());
  const statusOf = (path) => service.news.get(path)?.status;
  const [growing, ...cases] = [
    { path: fileWith(LOG.subarray(0, -30)) },
    ...Object.values(CHANGES).flatMap((change) =>
      [LOG, RECORDING].map((bytes) => ({ change, path: fileWith(bytes) })),
    ),
  ];
  const paths = [growing, ...cases].map(({ path }) => path);
  for (const path of paths) await service.read(path, path);
  onTestFinished(() => Promise.all(paths.map((path) => service.close(path))));
  await eventually(() => expect(paths.map((path) => statusOf(path)?.phase)).toEqual(paths.map(() => 'read')));

  utimesSync(growing.path, 1, 1);
  for (const { change, path } of cases) change(path);
  const said = () => cases.map(({ path }) => statusOf(path).problem?.title);
  await eventually(() =>
    expect(said()).toEqual(cases.map(() => expect.stringContaining('while it was open'))),
  );
  appendFileSync(growing.path, LOG.subarray(-30));
  await eventually(() =>
    expect(statusOf(growing.path)).toMatchObject({ phase: 'following', isComplete: true }),
  );
});
