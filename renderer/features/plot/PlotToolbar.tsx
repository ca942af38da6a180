import { Clock } from 'lucide-react';
import type { ReactNode } from 'react';
import type { PlotLine } from '#shared/api/queries.ts';
import { formatDuration } from '#shared/base/format.ts';
import { LIMITS } from '#shared/base/limits.ts';
import { useChannel, useChannelHealth } from '../../sdk/frames.ts';
import { EndedBadge } from '../../sdk/views/EndedBadge.tsx';
import { Badge } from '../../ui/messages.tsx';
import { soleChannel } from './signals.ts';

/** The legend goes on showing a channel's last values, which must not pass for current. */
function StaleBadge({ channelId }: { channelId: string }) {
  const { stats, isStale } = useChannelHealth(useChannel(channelId));
  return (
    isStale && (
      <Badge tone="warn" icon={Clock}>
        {channelId} is {formatDuration(stats?.ageNs ?? 0)} old
      </Badge>
    )
  );
}

export function PlotToolbar({
  lines,
  notes,
  children,
}: {
  lines: PlotLine[];
  notes: (string | false)[];
  children: ReactNode;
}) {
  const full = lines.length >= LIMITS.plottedLines && `full, at ${LIMITS.plottedLines} signals`;
  return (
    <div className="toolbar">
      <span className="muted clip grow">
        {[soleChannel(lines), full, ...notes].filter(Boolean).join(' · ')}
      </span>
      <EndedBadge />
      {[...new Set(lines.map(({ channel }) => channel))].map((channel) => (
        <StaleBadge key={channel} channelId={channel} />
      ))}
      {children}
    </div>
  );
}
