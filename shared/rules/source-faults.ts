// What a source says of itself: faults of its file, records that it lacks, and the studio's interference.
import { ALL_CLEAR } from '../api/tap.ts';
import type { LogFault } from '../records.ts';
import type { Rule, RuleFamily } from './rule.ts';

const LOG_FAULTS: Record<LogFault, Rule> = {
  chain: {
    rule: 'AWP-AUD-003',
    severity: 'error',
    title: 'The hash chain is broken',
    advice:
      'The line before was changed, or lines were added or removed here. Get a fresh copy from the world.',
  },
  payload: {
    rule: 'AWP-AUD-001',
    severity: 'error',
    title: 'A payload does not match its hash',
    advice: 'The payload or its hash was changed. Do not rely on this frame.',
  },
  unreadable: {
    rule: 'AWP-AUD-002',
    severity: 'warning',
    title: 'A line could not be read',
    advice: 'It was skipped. Write each record as one whole line of JSON.',
  },
};

/** The first line has none before it, so its link fails only if the file does not begin where the log did. */
const START_MISSING: Rule = {
  ...LOG_FAULTS.chain,
  title: 'The start of the log is missing',
  advice: 'Get the whole log from the world.',
};

export const sourceFaults: RuleFamily = (source) => ({
  studioEvent(record) {
    if (record.event === 'log_fault') {
      const rule = record.fault === 'chain' && record.line === 1 ? START_MISSING : LOG_FAULTS[record.fault];
      source.report(record, 'log', rule, record.detail);
    }
    if (record.event === 'intervention')
      source.calmFromNs = record.action === ALL_CLEAR ? record.timeNs : Infinity;
    // A broken chain may mean that lines were taken out.
    const lacksLines =
      (record.event === 'log_fault' && record.fault !== 'payload') ||
      (record.event === 'trace_marker' && record.given !== undefined);
    if (lacksLines) source.missMessage(record);
    if (lacksLines || record.event === 'loss') source.missFrame(record);
  },
});
