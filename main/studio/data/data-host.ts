import type { DataEvents, DataHost } from './data-events.ts';
import type { JobWorkers } from './job-workers.ts';

/** Serves one data worker. Call `cancelJobs` when that has gone. */
export function hostFor(jobs: Pick<JobWorkers, 'run'>, events: DataEvents) {
  const cancellations = new Map<string, AbortController>();
  const host: DataHost = {
    ...events,
    runJob(jobId, name, input, subjects) {
      const cancellation = new AbortController();
      cancellations.set(jobId, cancellation);
      const { signal } = cancellation;
      return jobs.run({ name, input, subjects, signal }).finally(() => cancellations.delete(jobId));
    },
    cancelJob: (jobId) => cancellations.get(jobId)?.abort(),
  };
  return { host, cancelJobs: () => cancellations.forEach((cancellation) => cancellation.abort()) };
}
