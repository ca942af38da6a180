// What a source says of itself: faults of its file, records that it lacks, and the studio's interference.
import { describeDrop } from '../model/losses.ts';
import { ALL_CLEAR, type LogFault } from '../data/records.ts';
import { error, warning, type Rule, type RuleFamily } from './rule.ts';

export const FILE_FAULTS: Record<LogFault, Rule> = {
  chain: error(
    'AWP-AUD-003',
    'The hash chain is broken',
    'The line before was changed, or lines were added or removed here. Get a fresh copy from the world.',
  ),
  payload: error(
    'AWP-AUD-001',
    'A payload does not match its hash',
    'The payload or its hash was changed. Do not rely on this frame.',
  ),
  unreadable: error(
    'AWP-AUD-002',
    'A line could not be read',
    'It was skipped, and is not checked. Write each record as one whole line of JSON.',
  ),
  damaged: error(
    'FILE-DAMAGED',
    'Part of the file could not be read',
    'What it held is neither shown nor checked. Get a fresh copy.',
  ),
  cut: warning(
    'FILE-CUT',
    'The file ends early',
    'What came after is neither shown nor checked. Its writer was stopped or is still at work, or the copy is partial.',
  ),
};

/** The first line has none before it, so its link fails only if the file does not begin where the log did. */
const START_MISSING: Rule = {
  ...FILE_FAULTS.chain,
  title: 'The start of the log is missing',
  advice: 'Get the whole log from the world.',
};
const FRAMES_DROPPED = error(
  'FILE-DROPPED',
  'Frames were not recorded',
  'They are neither shown nor checked. Record to a faster disk, or subscribe to less.',
);
const MESSAGE_DROPPED = error(
  'FILE-DROPPED',
  'A message was not recorded',
  'It is neither shown nor checked. Send less in one message, or record to a faster disk.',
);
export const UNCHECKED = warning(
  'FILE-UNCHECKED',
  'Something is past the studio’s limits, and was not checked',
  'It may well conform. Make it smaller to have it checked.',
);

const FOR_GOOD = { timeNs: Infinity };

export const sourceFaults: RuleFamily = (source) => ({
  studioEvent(record) {
    switch (record.event) {
      case 'log_fault': {
        const { fault, line, detail } = record;
        source.report(
          record,
          'log',
          fault === 'chain' && line === 1 ? START_MISSING : FILE_FAULTS[fault],
          detail,
        );
        // A broken chain may mean that lines were taken out. Nothing tells how far other damage reaches.
        if (fault !== 'payload')
          source.missRecords(fault === 'damaged' || fault === 'cut' ? FOR_GOOD : record);
        break;
      }
      case 'loss':
        source.report(record, 'log', FRAMES_DROPPED, describeDrop(record));
        source.missFrame(record);
        break;
      case 'unrecorded':
        source.report(record, 'log', MESSAGE_DROPPED, record.detail);
        source.missRecords(record);
        break;
      case 'trace_marker':
        if (record.given !== undefined) source.missRecords(record);
        break;
      case 'log_header':
        // A trace cannot hold a frame of which only the hash was logged.
        if (record.origin === 'audit_record') source.missFrame(FOR_GOOD);
        break;
      case 'intervention':
        source.calmFromNs = record.action === ALL_CLEAR ? record.timeNs : Infinity;
        break;
      default:
    }
  },
});
