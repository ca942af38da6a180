import { expect, onTestFinished, test } from 'vitest';
import { asLog, chained, smallAudit } from '#test/support/logs.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { dataService } from '#test/support/recorded-session.ts';

test('has the window ask again once a file has been read, since a link sets the cursor before that', async () => {
  const service = dataService();
  await service.enterHome(scratchFolder());
  await service.read('file', asLog(chained(smallAudit())));
  onTestFinished(() => service.close('file'));
  expect(service.revised).toEqual([]);
  await service.whenRead('file');
  expect(service.revised).toEqual(['file']);
});
