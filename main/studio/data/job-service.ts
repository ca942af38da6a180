import type { MessagePort } from 'node:worker_threads';
import { JOBS, type JobContext, type JobName } from './jobs.ts';
import { Lenders } from './lenders.ts';
import { takeLoan } from './loans.ts';

export type JobService = ReturnType<typeof createJobService>;

/** A job worker, which runs one job. */
export function createJobService(onProgress: (share: number) => void) {
  const cancellation = new AbortController();
  return {
    /** `lenderPorts` are the sources in which a subject that holds only hashes finds its payloads. */
    async run(
      name: JobName,
      input: unknown,
      subjectPorts: MessagePort[],
      lenderPorts: MessagePort[],
    ): Promise<unknown> {
      const lenders = new Lenders();
      // A lender that has been closed meanwhile lends nothing.
      const offered = Promise.allSettled(lenderPorts.map(takeLoan));
      const subjects = await Promise.all(subjectPorts.map(takeLoan));
      try {
        for (const { source } of subjects) source.borrow = lenders.find;
        for (const loan of await offered)
          if (loan.status === 'fulfilled')
            await lenders.add(loan.value, subjects[0]?.payloadIndexes?.get(loan.value.id));
        const job: JobContext = {
          subject(at = 0) {
            const subject = subjects[at];
            if (!subject) throw new Error(`The job “${name}” was given too few sources`);
            return subject;
          },
          signal: cancellation.signal,
          onProgress,
        };
        return await JOBS[name](job, input as never);
      } finally {
        lenders.close();
        for (const subject of subjects) subject.end();
      }
    },
    cancel: () => cancellation.abort(),
  };
}
