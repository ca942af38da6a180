import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchFolder } from '#test/support/processes.ts';
import { OWNER } from './process-identity.ts';
import { scratchOf, startDraft, sweepScratch } from './scratch.ts';

const deadOwner = () => `${spawnSync(process.execPath, ['--version']).pid}_`;

it('sweeps a draft only once its writer has died', async () => {
  const [home, folder] = [scratchFolder(), scratchFolder()];
  const { path } = await startDraft(home, join(folder, 'out.csv'));
  writeFileSync(path, 'half');
  await sweepScratch(home);
  expect(existsSync(path)).toBe(true);

  const [note] = readdirSync(scratchOf(home));
  renameSync(join(scratchOf(home), note), join(scratchOf(home), note.replace(OWNER, deadOwner())));
  await sweepScratch(home);
  expect([readdirSync(folder), readdirSync(scratchOf(home))]).toEqual([[], []]);
});

it('keeps the note of a draft that cannot be removed, and of no draft that never was', async () => {
  const [home, folder] = [scratchFolder(), scratchFolder()];
  writeFileSync(join(folder, 'file'), '');
  await (await startDraft(home, join(folder, 'file', 'out.csv'))).discard();
  expect(readdirSync(scratchOf(home))).toEqual([]);

  symlinkSync(join(folder, 'loop'), join(folder, 'loop'), 'junction');
  await (await startDraft(home, join(folder, 'loop', 'out.csv'))).discard();
  expect(readdirSync(scratchOf(home))).toHaveLength(1);
});

it('removes nothing but a draft, whatever a note names', async () => {
  const [home, folder] = [scratchFolder(), scratchFolder()];
  mkdirSync(scratchOf(home));
  writeFileSync(join(scratchOf(home), `${deadOwner()}.x.draft`), folder);
  await sweepScratch(home);
  expect(existsSync(folder)).toBe(true);
});
