import type { FindingGroup } from '#shared/model/finding.ts';

/** A finding as `check --json` prints it. Programs rely on these keys. */
export function reportFinding({
  rule,
  severity,
  side,
  title,
  detail,
  advice,
  line,
  timeNs,
  count,
  session,
}: Omit<FindingGroup, 'id'>) {
  return {
    rule,
    severity,
    side,
    title,
    message: `${title}. ${detail}`,
    advice,
    line,
    time_s: timeNs / 1e9,
    count,
    session: session?.id,
  };
}
