import { isShadowed } from '../awp/action-reducer.ts';
import type { ActionRow, ComparedAction } from './comparison.ts';
import { formatCount, formatDuration } from '../base/format.ts';

/** A log's records that share a stamp are set a microsecond apart, so a smaller lag may be only that. */
const LEAST_LAG_NS = 1e6;

export function describeDuration({ ticks, durationNs }: ComparedAction): string | undefined {
  if (ticks !== undefined) return formatCount(ticks, 'tick');
  return durationNs === undefined ? undefined : formatDuration(durationNs);
}

/** How much longer the action took in B, if the two are measured alike and it is not the same. */
export function describeLag({ a, b }: ActionRow): string | undefined {
  if ([a, b].some((action) => action && isShadowed(action.state))) return undefined;
  const signed = (lag: number, least: number, format: (size: number) => string) =>
    Math.abs(lag) >= least ? `${lag > 0 ? '+' : '−'}${format(Math.abs(lag))}` : undefined;
  return (
    signed((b?.ticks ?? NaN) - (a?.ticks ?? NaN), 1, (size) => formatCount(size, 'tick')) ??
    signed((b?.durationNs ?? NaN) - (a?.durationNs ?? NaN), LEAST_LAG_NS, formatDuration)
  );
}
