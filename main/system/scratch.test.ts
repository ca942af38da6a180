import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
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

it('removes nothing but a draft, whatever a note names', async () => {
  const [home, folder] = [scratchFolder(), scratchFolder()];
  mkdirSync(scratchOf(home));
  writeFileSync(join(scratchOf(home), `${deadOwner()}.x.draft`), folder);
  await sweepScratch(home);
  expect(existsSync(folder)).toBe(true);
});
