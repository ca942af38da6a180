import { error, type RuleFamily } from './rule.ts';

const IN_CLEAR = error(
  'AWP-AUD-006',
  'The log holds a credential in clear',
  'Redact tokens and the manifest’s redact_paths before writing a record, and keep this file private.',
);

/** What a log's reader had to redact, the log's writer had not. Wire traces have no such requirement. */
export const credentials: RuleFamily = (source) => ({
  message({ record }) {
    if (source.isAuditLog && record.line !== undefined && record.redacted?.length)
      source.report(record, 'world', IN_CLEAR, `It is at ${record.redacted.join(', ')}.`);
  },
});
