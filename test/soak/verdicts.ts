import { DEFAULT_TIMINGS } from '#main/demo/sim/timings.ts';

/** Shares of the run. The window is hidden in one, and memory is compared across the others. */
export const STAGES = { settled: [0.25, 0.4], hidden: [0.4, 0.7], last: [0.85, 1] };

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
export function judge({ minutes, samples, budgetBytes, peakDiskBytes, account, hiding }) {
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
  const { sent, missing, longestSilenceMs, resumes } = account;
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
    row('Frames not in the file', `${missing} of ${sent}`, '0', sent > 0 && missing === 0),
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
