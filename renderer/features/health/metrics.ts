import { formatBytes, formatDuration, words } from '#shared/base/format.ts';
import type { HealthSecond } from '#shared/model/moment.ts';

export interface Metric {
  title: string;
  format: (value: number) => string;
  /** The lines' values in one second, by name. A metric of one line calls it `''`. */
  read: (second: HealthSecond) => Record<string, number | undefined>;
  isStreamingOnly?: boolean;
  isPerChannel?: boolean;
}

/** `watchdogMs` is absent where no watchdog covers the session. */
export function listMetrics(
  seconds: HealthSecond[],
  channels: string[],
  watchdogMs: number | undefined,
): Metric[] {
  // A second without frames has no staleness, and a bandwidth of 0.
  const perChannel = (
    title: string,
    field: keyof HealthSecond['channels'][string],
    format: Metric['format'],
    whenSilent?: number,
  ): Metric => ({
    title,
    format,
    isPerChannel: true,
    read: (second) =>
      Object.fromEntries(
        channels.map((channel) => [channel, second.channels[channel]?.[field] ?? whenSilent]),
      ),
  });
  const firstOffsetNs = seconds.find(({ offsetNs }) => offsetNs !== undefined)?.offsetNs ?? 0;
  const headroom: Metric = {
    title: 'Watchdog headroom',
    format: formatDuration,
    read: ({ quietNs }) => ({
      '': quietNs === undefined ? undefined : Math.max(0, (watchdogMs ?? 0) * 1e6 - quietNs),
    }),
  };
  return [
    { title: 'Round trip', format: formatDuration, read: ({ rttNs }) => ({ '': rttNs }) },
    {
      // The offset itself is an arbitrary distance between two clocks; it is its drift that tells.
      title: `Clock offset, from ${formatDuration(firstOffsetNs)}`,
      format: formatDuration,
      isStreamingOnly: true,
      read: ({ offsetNs }) => ({ '': offsetNs === undefined ? undefined : offsetNs - firstOffsetNs }),
    },
    ...(watchdogMs === undefined ? [] : [headroom]),
    {
      title: 'The world’s telemetry, p95',
      format: formatDuration,
      isStreamingOnly: true,
      read: ({ telemetry }) =>
        Object.fromEntries(
          Object.entries(telemetry).map(([field, ns]) => [words(field.replace(/_ns$/, '')), ns]),
        ),
    },
    { ...perChannel('Staleness on arrival', 'stalenessNs', formatDuration), isStreamingOnly: true },
    { ...perChannel('Jitter', 'jitterNs', formatDuration), isStreamingOnly: true },
    perChannel('Gaps', 'gaps', (frames) => `${frames}/s`, 0),
    perChannel('Bandwidth', 'bytes', (bytes) => `${formatBytes(bytes)}/s`, 0),
  ];
}
