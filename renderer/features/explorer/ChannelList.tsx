import { Ellipsis } from 'lucide-react';
import { useState, type SubmitEvent } from 'react';
import type { ChannelStats } from '#shared/api/queries.ts';
import type { ChannelGrant } from '#shared/awp/schemas/common.ts';
import type { Channel, WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { formatCount, formatDuration, formatRate } from '#shared/base/format.ts';
import { engine } from '../../sdk/engine.ts';
import { useEnding, useIsStale } from '../../sdk/frames.ts';
import { useQuery } from '../../sdk/query.ts';
import { viewersOf } from '../../sdk/registry.tsx';
import { useSession, useSource, useSourceInfo } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Checkbox, NumberInput, type Typed } from '../../ui/inputs.tsx';
import { Facts } from '../../ui/messages.tsx';
import { Popover } from '../../ui/overlays.tsx';
import { OpenAs, SearchedList } from './channel-rows.tsx';

interface RowProps {
  channel: Channel;
  grant: ChannelGrant | undefined;
  stats: ChannelStats | undefined;
  isCommand: boolean;
}

export function ChannelList({ manifest }: { manifest: WorldManifest }) {
  const grants = useSession()?.channels;
  const stats = useQuery('channels', {}, { on: 'anything', intervalMs: 500 });
  const { observation_channels: observations, command_channels: commands = [] } = manifest;
  return (
    <SearchedList noun="channel" channels={[...observations, ...commands]}>
      {(channel) => (
        <ChannelRow
          key={channel.id}
          channel={channel}
          grant={grants?.find((grant) => grant.channel === channel.id)}
          stats={stats?.find((candidate) => candidate.channel === channel.id)}
          isCommand={commands.includes(channel)}
        />
      )}
    </SearchedList>
  );
}

function rateText({ grant, stats, isCommand }: RowProps): string {
  // Only a shadow run has setpoints on a channel that was never granted.
  if (!grant && isCommand && stats) return 'the driver’s setpoints';
  if (!grant) return isCommand ? 'command channel, not granted' : 'not subscribed';
  if (grant.rate_hz === null) return `per tick · ${formatCount(stats?.frames ?? 0, 'frame')}`;
  if (isCommand && !stats) return `commands, up to ${formatRate(grant.rate_hz)}`;
  return `${formatRate(stats?.measuredHz ?? 0).replace(' Hz', '')} / ${formatRate(grant.rate_hz)}`;
}

function ChannelRow(props: RowProps) {
  const { channel, grant, stats } = props;
  const hasSession = useSession() !== undefined;
  const dock = useSource((state) => state.dock);
  const isStale = useIsStale(channel, stats?.ageNs);
  const hasEnded = useEnding() !== undefined;
  const open = () => dock?.open(viewersOf(channel)[0]?.kind ?? '', { channel: channel.id });
  return (
    <li className="explorer-channel" aria-label={channel.id}>
      <button type="button" className="explorer-row" title={`Open ${channel.id}`} onClick={open}>
        <span
          className="dot"
          data-tone={grant && stats && !hasEnded ? (isStale ? 'warn' : 'good') : 'muted'}
        />
        <span className="clip">{channel.id}</span>
        <span className="muted clip">{channel.modality}</span>
        <small className="muted">
          <span className="clip grow" title="Measured rate / granted rate">
            {hasEnded && stats
              ? `ended · ${formatCount(stats.frames, 'frame')}`
              : hasSession
                ? rateText(props)
                : 'no session yet'}
          </span>
          {stats && !hasEnded && grant?.rate_hz !== null && (
            <span className="toned" data-tone={isStale ? 'warn' : 'muted'} title="Age of the newest frame">
              {isStale && 'stale '}
              {formatDuration(stats.ageNs ?? 0)}
            </span>
          )}
          {stats && (!isStale || stats.gaps > 0) && (
            <span
              className="toned"
              data-tone={stats.gaps > 0 && channel.loss_class === 'reliable' ? 'fault' : 'muted'}
            >
              {formatCount(stats.gaps, 'gap')}
            </span>
          )}
        </small>
      </button>
      <Popover
        label={channel.id}
        trigger={<IconButton icon={Ellipsis} label={`Options for ${channel.id}`} />}
      >
        <ChannelOptions {...props} />
      </Popover>
    </li>
  );
}

function ChannelOptions({ channel, grant, isCommand }: RowProps) {
  const { id, control } = useSourceInfo();
  const [rateHz, setRateHz] = useState<Typed>(grant?.rate_hz ?? undefined);
  const isOpen = control?.status.phase === 'open';
  const setSubscribed = (isOn: boolean) =>
    attempt(isOn ? engine.subscribe(id, [{ channel: channel.id }]) : engine.unsubscribe(id, [channel.id]));
  const changeRate = (event: SubmitEvent) => {
    event.preventDefault();
    attempt(engine.subscribe(id, [{ channel: channel.id, rate_hz: Number(rateHz) }]));
  };
  return (
    <>
      <Facts
        facts={{
          Modality: channel.modality,
          'Loss class': channel.loss_class,
          Declared: channel.rate_hz === null ? 'per tick' : formatRate(channel.rate_hz),
          'Stale after': channel.stale_after_ms && `${channel.stale_after_ms} ms`,
          About: typeof channel.schema.description === 'string' && channel.schema.description,
        }}
      />
      {!isCommand && (
        <Checkbox disabled={!isOpen} checked={grant !== undefined} onChange={setSubscribed}>
          Subscribed
        </Checkbox>
      )}
      {!isCommand && typeof grant?.rate_hz === 'number' && (
        <form className="row" onSubmit={changeRate}>
          <NumberInput className="grow" aria-label="Rate" unit="Hz" value={rateHz} onChange={setRateHz} />
          <Button type="submit" disabled={!isOpen || !(Number(rateHz) > 0)}>
            Set rate
          </Button>
        </form>
      )}
      <OpenAs channel={channel} />
    </>
  );
}
