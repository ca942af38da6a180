// What a log's reader found wrong with the file, as findings.
import type { LogFault, RecordOf } from '../records.ts';
import type { Finding } from './findings.ts';

const LOG_FAULTS: Record<LogFault, Omit<Finding, 'side' | 'detail'>> = {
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

export const sourceFinding = (record: RecordOf<'studio'>): Finding | undefined =>
  record.event === 'log_fault'
    ? { ...LOG_FAULTS[record.fault], side: 'log', detail: record.detail }
    : undefined;
