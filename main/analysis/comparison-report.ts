import { areSame } from '#shared/model/comparison-verdict.ts';
import type { ComparedAction, Comparison, Difference } from '#shared/model/comparison.ts';

const reportAction = (action: ComparedAction | undefined) =>
  action
    ? {
        id: action.id,
        state: action.state,
        reason: action.reason,
        detail: action.detail,
        submitted_s: action.submittedNs / 1e9,
        duration_s: action.durationNs && action.durationNs / 1e9,
        ticks: action.ticks,
      }
    : null;

const reportDifference = ({ kind, detail, channel, gap }: Difference) => ({ kind, detail, channel, gap });

/** What `diff --json` prints and the API returns. Programs rely on these keys. */
export function reportComparison(comparison: Comparison) {
  const { first, losses, rows, channels, signals, notes, tolerance } = comparison;
  return {
    same: areSame(comparison),
    complete: losses.length === 0,
    tolerance,
    losses: losses.map(({ run, detail }) => ({ run: run === 'A' ? ('a' as const) : ('b' as const), detail })),
    first_divergence: first
      ? {
          ...reportDifference(first),
          subject: first.subject,
          row: first.row,
          tick: first.tick,
          a_s: first.at[0] / 1e9,
          b_s: first.at[1] / 1e9,
        }
      : null,
    actions: rows.map(({ type, a, b, differences }) => ({
      type,
      a: reportAction(a),
      b: reportAction(b),
      differences: differences.map(reportDifference),
    })),
    channels,
    signals,
    notes,
  };
}
