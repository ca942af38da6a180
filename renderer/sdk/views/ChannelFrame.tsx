import { clsx } from 'clsx';
import { BellOff, Clock, Hash, History, Hourglass, Unplug } from 'lucide-react';
import { use, type ReactNode } from 'react';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { formatDuration, formatRate } from '#shared/base/format.ts';
import { messageTypeOf } from '#shared/codecs/messages/message-type.ts';
import { engine } from '../engine.ts';
import { useChannel, useChannelHealth, useEnding } from '../frames.ts';
import { PinnedCursorContext, type PanelProps } from '../panel.ts';
import { useSession, useSourceInfo } from '../source.ts';
import { attempt } from '../studio.ts';
import { Button } from '../../ui/Button.tsx';
import { EndedBadge } from './EndedBadge.tsx';
import { Badge, Empty } from '../../ui/messages.tsx';

/** Makes a panel of a viewer that needs its channel to exist. */
export function channelViewer(Viewer: (props: PanelProps & { channel: Channel }) => ReactNode) {
  return function ChannelViewer(props: PanelProps) {
    const channel = useChannel(props.params.channel);
    if (channel) return <Viewer key={channel.id} {...props} channel={channel} />;
    return (
      <Empty icon={Unplug} title="No such channel">
        This world’s manifest has no “{props.params.channel}”.
      </Empty>
    );
  };
}

/** What every viewer of one channel has around it: rate and age, dimming when stale, and the empty states. */
export function ChannelFrame({
  channel,
  tools,
  showsDeltas,
  children,
}: {
  channel: Channel;
  tools?: ReactNode;
  /** Otherwise the viewer holds the last keyframe while deltas come. */
  showsDeltas?: boolean;
  children: ReactNode;
}) {
  const { isKnown, stats, isStale } = useChannelHealth(channel);
  const session = useSession();
  const hasEnded = useEnding() !== undefined;
  const isLockstep = session?.mode === 'lockstep';
  const age = formatDuration(stats?.ageNs ?? 0);
  // A topic may be sent only when there is news.
  const isIrregular = stats?.measuredHz === 0 && messageTypeOf(channel.schema) !== undefined;
  const rate = isIrregular ? '' : `${formatRate(stats?.measuredHz ?? 0)} · `;
  const isPinned = typeof use(PinnedCursorContext) === 'number';
  return (
    <div className="panel">
      <div className={clsx('toolbar', isPinned && 'pinned')}>
        {hasEnded ? (
          <EndedBadge />
        ) : isStale ? (
          <Badge tone="warn" icon={Clock}>
            Stale · {age} old
          </Badge>
        ) : (
          <span className="muted clip">
            {stats && !isPinned && (isLockstep ? 'per tick' : `${rate}${age} old`)}
          </span>
        )}
        {stats?.keyframeAgeNs !== undefined && !showsDeltas && (
          <Badge icon={History} title="The frames since are deltas, for which AWP defines no encoding.">
            Keyframe{!isLockstep && ` · ${formatDuration(stats.keyframeAgeNs)} old`}
          </Badge>
        )}
        <span className="grow" />
        {tools}
      </div>
      <div className={clsx('fill', isStale && 'stale')}>
        <div className="panel">{children}</div>
        {isKnown && !stats && <NoFrames channel={channel} />}
        {stats?.missingSha256 !== undefined && (
          <div className="panel cover">
            <Empty icon={Hash} title="Only this frame’s hash was logged">
              <code title={stats.missingSha256}>SHA-256 {stats.missingSha256.slice(0, 16)}…</code>
              <br />
              No other open source holds its payload.
            </Empty>
          </div>
        )}
      </div>
    </div>
  );
}

function NoFrames({ channel }: { channel: Channel }) {
  const { id, control } = useSourceInfo();
  // Before a session has opened, nothing is subscribed and nothing could be.
  const isAwaited = useSession()?.channels.some((grant) => grant.channel === channel.id) ?? true;
  const subscribe = (
    <Button
      disabled={control?.status.phase !== 'open'}
      onClick={() => attempt(engine.subscribe(id, [{ channel: channel.id }]))}
    >
      Subscribe
    </Button>
  );
  return (
    <div className="panel cover">
      {isAwaited ? (
        <Empty icon={Hourglass} title="No frame yet">
          {messageTypeOf(channel.schema) ? 'Nothing was logged' : 'The world has sent nothing'} on{' '}
          {channel.id} up to this time.
        </Empty>
      ) : (
        <Empty icon={BellOff} title="Not subscribed" action={control && subscribe}>
          This session does not receive {channel.id}.
        </Empty>
      )}
    </div>
  );
}
