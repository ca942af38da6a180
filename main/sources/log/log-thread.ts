import { WorkerThread } from '../../system/worker-thread.ts';
import type { LogConverter, LogPlace, StoreBatch } from './log-converter.ts';

/** A `LogConverter` in a thread of its own, so that lines are parsed and hashed while earlier ones are folded. */
export function startLogThread(entry: URL, place: LogPlace, store: StoreBatch) {
  const thread = new WorkerThread<Pick<LogConverter, 'read'>>(entry, {
    subject: 'The reading of the log',
    local: { store },
    workerData: place,
  });
  return {
    read: () => thread.service.read(),
    close: () => void thread.stop({ kind: 'invalid-input', title: 'The log has been closed' }),
  };
}
