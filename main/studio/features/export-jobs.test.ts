import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { scratchFolder } from '#test/support/processes.ts';
import { recordedSession } from '#test/support/recorded-session.ts';
import { ExportJobs } from './export-jobs.ts';

it('takes `~` for the home folder, and a bare name for one in the folder that the dialog offers', async () => {
  const home = scratchFolder();
  for (const name of ['HOME', 'USERPROFILE']) vi.stubEnv(name, home);
  onTestFinished(() => void vi.unstubAllEnvs());
  const session = recordedSession().open();
  session.frame({ q: 1 });
  const jobs = new ExportJobs({
    data: session.service,
    changed() {},
  });
  for (const path of ['~/x.csv', 'y.csv']) jobs.start('source', { format: 'csv', path }, []);
  await jobs.close();
  expect(['x.csv', 'y.csv'].map((name) => existsSync(join(home, name)))).toEqual([true, true]);
});
