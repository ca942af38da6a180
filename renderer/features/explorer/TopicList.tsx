import { Ellipsis } from 'lucide-react';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { formatCount, formatRate } from '#shared/base/format.ts';
import { messageTypeOf, plainTypeName } from '#shared/codecs/messages/message-type.ts';
import { viewersOf } from '../../sdk/registry.tsx';
import { useSource } from '../../sdk/source.ts';
import { IconButton } from '../../ui/Button.tsx';
import { Facts } from '../../ui/messages.tsx';
import { Popover } from '../../ui/overlays.tsx';
import { OpenAs, SearchedList } from './channel-rows.tsx';

const MOST_UNSEARCHED = 12;

function TopicRow({ channel }: { channel: Channel }) {
  const dock = useSource((state) => state.dock);
  const { message_type = '', messages = 0, fault } = messageTypeOf(channel.schema) ?? {};
  const open = () => dock?.open(viewersOf(channel)[0]?.kind ?? '', { channel: channel.id });
  const rate = channel.rate_hz === null ? undefined : formatRate(channel.rate_hz);
  return (
    <li className="explorer-channel explorer-topic" aria-label={channel.id}>
      <button type="button" className="explorer-row" title={fault ?? `Open ${channel.id}`} onClick={open}>
        <span className={messages === 0 ? 'clip muted' : 'clip'}>{channel.id}</span>
        <small className="muted">
          {fault === undefined ? (
            <span className="clip grow">
              {plainTypeName(message_type).split('/').at(-1) || channel.modality}
            </span>
          ) : (
            <span className="clip grow toned" data-tone="warn">
              cannot be decoded
            </span>
          )}
          <span>{formatCount(messages, 'message')}</span>
        </small>
      </button>
      <Popover
        label={channel.id}
        trigger={<IconButton icon={Ellipsis} label={`Options for ${channel.id}`} />}
      >
        <Facts
          facts={{
            Type: message_type || undefined,
            Encoding: channel.modality,
            'Mean rate': rate,
            Problem: fault,
          }}
        />
        <OpenAs channel={channel} />
      </Popover>
    </li>
  );
}

/** The topics of another program's file. Those with no message come last. */
export function TopicList({ channels }: { channels: Channel[] }) {
  const isEmpty = ({ schema }: Channel) => Number(messageTypeOf(schema)?.messages === 0);
  return (
    <div className="fill scroll explorer-topics">
      <SearchedList
        noun="topic"
        mostUnsearched={MOST_UNSEARCHED}
        channels={channels.toSorted((a, b) => isEmpty(a) - isEmpty(b))}
      >
        {(channel) => <TopicRow key={channel.id} channel={channel} />}
      </SearchedList>
    </div>
  );
}
