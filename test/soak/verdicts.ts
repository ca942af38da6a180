import { DEFAULT_TIMINGS } from '#main/demo/sim/timings.ts';

/**
 * Shares of the run. The window is hidden in one stage, and memory is compared across the other two, which show Depot.
 * The agent's video plays before each of those, so that what playing leaves behind is counted.
 */
export const STAGES = { settled: [0.25, 0.4], hidden: [0.4, 0.7], last: [0.85, 1], videoEnds: [0.15, 0.8] };

/** A shorter run is over before the heaps have settled, and is made on machines too busy to be timed. */
const FULL_MINUTES = 10;
const LIMITS = { full: { growth: 0.1, liveAgainMs: 1000 }, short: { growth: 0.5, liveAgainMs: 15_000 } };

const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;
const milliseconds = (ms) => `${ms.toFixed(0)} ms`;
const percent = (share) => `${(share * 100).toFixed(1)}%`;

function median(samples, [from, to]) {
  const sorted = samples
    .filter(({ share }) => share >= from && share <= to)
    .map(({ pssBytes }) => pssBytes)
    .sort((a, b) => a - b);
  return sorted[Math.floor(sorted.length / 2)] ?? NaN;
}

/** One row for each check. Something that was not measured fails. */
export function judge({ minutes, samples, budgetBytes, peakDiskBytes, account, tapped, hiding }) {
  const limits = minutes >= FULL_MINUTES ? LIMITS.full : LIMITS.short;
  const row = (check, measured, limit, holds) => ({ check, measured, limit, holds });
  const settled = median(samples, STAGES.settled);
  const memory = (check, stage) => {
    const bytes = median(samples, stage);
    const growth = bytes / settled - 1;
    const measured = `${megabytes(settled)} to ${megabytes(bytes)}, ${percent(growth)}`;
    return row(check, measured, percent(limits.growth), growth <= limits.growth);
  };
  const [hiddenFrom, hiddenTo] = STAGES.hidden;
  const whole = (check, { sent, missing }) =>
    row(check, `${missing} of ${sent}`, '0', sent > 0 && missing === 0);
  const { longestSilenceMs } = account;
  const resumes = account.resumes + tapped.video.resumes;
  const { heartbeatMs } = DEFAULT_TIMINGS;
  const { wasHidden, liveAgainMs } = hiding;
  return [
    memory('Memory levels off', STAGES.last),
    memory('Memory while hidden', [(hiddenFrom + hiddenTo) / 2, hiddenTo]),
    row(
      'Disk at its fullest',
      megabytes(peakDiskBytes),
      megabytes(budgetBytes),
      peakDiskBytes <= budgetBytes,
    ),
    whole('Frames not in the file', account),
    whole('Video frames not in the file', tapped.video),
    whole('Actions not in the file', tapped.actions),
    whole('Spans not in the file', tapped.spans),
    row('The agent ran to the end', tapped.hasFailed ? 'no' : 'yes', 'yes', !tapped.hasFailed),
    row(
      'Longest wait for a ping',
      milliseconds(longestSilenceMs),
      milliseconds(heartbeatMs),
      longestSilenceMs <= heartbeatMs,
    ),
    row('Connections lost', String(resumes), '0', resumes === 0),
    row(
      'Live again after hiding',
      wasHidden ? milliseconds(liveAgainMs) : 'the page was never hidden',
      milliseconds(limits.liveAgainMs),
      wasHidden && liveAgainMs <= limits.liveAgainMs,
    ),
  ];
}
