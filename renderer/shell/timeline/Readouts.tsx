import { History, Radio } from 'lucide-react';
import type { SourceInfo } from '#shared/api/engine.ts';
import type { Extent } from '#shared/model/timeline.ts';
import { formatTime, formatTimeTo } from '#shared/base/format.ts';
import { isOnline } from '../../sdk/sessions.ts';
import { useSource, useSourceInfo } from '../../sdk/source.ts';
import { Badge } from '../../ui/messages.tsx';
import { spanOf } from '../../sdk/time-scale.ts';

const TIME_MEANINGS: Record<Extent['time'], string> = {
  arrival: 'Time since the recording began',
  session: 'The session clock, as the world logged it',
  simulated: 'Simulated time. Records of one tick stand a microsecond apart, in the order of the log.',
  synthetic: 'A trace has no clock. This time is made from the stamps in its messages.',
};

const wallClock = new Intl.DateTimeFormat(undefined, {
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  fractionalSecondDigits: 3,
  hourCycle: 'h23',
});

function Presence({ source, isAtEnd }: { source: SourceInfo; isAtEnd: boolean }) {
  if (source.file)
    return (
      source.file.phase === 'following' &&
      isAtEnd && (
        <Badge tone="good" icon={Radio}>
          FOLLOWING
        </Badge>
      )
    );
  if (!isAtEnd)
    return (
      <Badge tone="warn" icon={History}>
        PAST
      </Badge>
    );
  return isOnline(source) ? (
    <Badge tone="good" icon={Radio}>
      LIVE
    </Badge>
  ) : (
    <Badge>OFFLINE</Badge>
  );
}

/** The cursor on each clock that the source has. */
export function Readouts() {
  const source = useSourceInfo();
  const isAtEnd = useSource(({ cursor }) => cursor === 'live');
  const { atNs = 0, sessionNs, tick } = useSource(({ moment }) => moment) ?? {};
  const resolutionNs = useSource(({ view }) => Math.min(1e6, view ? spanOf(view) / 1000 : Infinity));
  const time = useSource(({ extent }) => extent?.time ?? 'arrival');
  const zeroMs = useSource(({ extent }) => extent?.wall?.zeroMs);
  const wall = zeroMs === undefined ? undefined : new Date(zeroMs + atNs / 1e6);
  return (
    <>
      <span className="mono readout-time" title={TIME_MEANINGS[time]} data-testid="cursor-time">
        {formatTimeTo(atNs, resolutionNs)}
      </span>
      <Presence source={source} isAtEnd={isAtEnd} />
      {time === 'synthetic' && <Badge title={TIME_MEANINGS[time]}>no clock</Badge>}
      <span className="muted clip readouts">
        {tick !== undefined && <span>tick {tick}</span>}
        {sessionNs !== undefined && (
          <span title="The session clock, ts_mono_ns">session {formatTime(sessionNs)}</span>
        )}
        {wall && wall.getTime() > 0 && <span title={wall.toString()}>wall {wallClock.format(wall)}</span>}
      </span>
    </>
  );
}
