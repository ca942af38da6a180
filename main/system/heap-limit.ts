// V8's own limit ends the whole process if one large allocation passes it, so a worker ends itself well before that.
import { constants, PerformanceObserver, type PerformanceEntry } from 'node:perf_hooks';
import { getHeapStatistics } from 'node:v8';
import { resourceLimits, type ResourceLimits } from 'node:worker_threads';
import { valueAt } from '#shared/base/json.ts';
import { MIB } from '#shared/base/limits.ts';

export const OUT_OF_MEMORY_CODE = 77;
/** More than the parsing of any one line, message or payload takes. */
const HEADROOM_MB = 1024;

export const resourceLimitsFor = (heapMb: number): ResourceLimits =>
  heapMb < Infinity ? { maxOldGenerationSizeMb: heapMb + HEADROOM_MB } : {};

const isFullCollection = (entry: PerformanceEntry & { detail?: unknown }) =>
  valueAt(entry.detail, ['kind']) === constants.NODE_PERFORMANCE_GC_MAJOR;

/** Call it in a worker that was started with `resourceLimitsFor`. It looks after each full garbage collection. */
export function enforceHeapLimit(): void {
  const limitBytes = ((resourceLimits.maxOldGenerationSizeMb ?? Infinity) - HEADROOM_MB) * MIB;
  new PerformanceObserver((list) => {
    if (list.getEntries().some(isFullCollection) && getHeapStatistics().used_heap_size > limitBytes)
      process.exit(OUT_OF_MEMORY_CODE);
  }).observe({ entryTypes: ['gc'] });
}
