import './log.css';
import { ScrollText, SearchX, X } from 'lucide-react';
import { useState } from 'react';
import { formatCount, formatTime } from '#shared/base/format.ts';
import { hasKind } from '#shared/codecs/registry.ts';
import { useRecentFrames } from '../../sdk/recent-frames.ts';
import { IconButton } from '../../ui/Button.tsx';
import { ChannelFrame, channelViewer } from '../../sdk/views/ChannelFrame.tsx';
import { SearchInput } from '../../ui/inputs.tsx';
import { JsonTree } from '../../ui/JsonTree.tsx';
import { Empty } from '../../ui/messages.tsx';
import { VirtualList } from '../../ui/VirtualList.tsx';
import { foldRepeats, readLines, type Line } from './lines.ts';

const MAX_FRAMES = 5000;
const LEVEL_TONES = { debug: 'muted', info: 'muted', warning: 'warn', error: 'fault', fatal: 'fault' };

export default channelViewer(function LogPanel({ channel }) {
  const [lines, setLines] = useState<Line[]>([]);
  const [isFull, setFull] = useState(false);
  const [filter, setFilter] = useState('');
  const [followsEnd, setFollowsEnd] = useState(true);
  const [selected, setSelected] = useState<Line>();
  useRecentFrames({
    channel: channel.id,
    limit: MAX_FRAMES,
    intervalMs: 200,
    read: (view) => readLines(channel, view),
    show(items) {
      setLines(foldRepeats(items.flat()));
      setFull(items.length >= MAX_FRAMES);
    },
  });

  const shown = lines.filter(({ level = '', text }) =>
    `${level} ${text}`.toLowerCase().includes(filter.toLowerCase()),
  );
  const select = (index: number) => {
    setSelected(shown[index]);
    setFollowsEnd(false);
  };
  return (
    <ChannelFrame
      showsDeltas
      channel={channel}
      tools={
        <>
          {isFull && <span className="muted clip">the last {formatCount(MAX_FRAMES, 'frame')}</span>}
          <SearchInput label="Filter" value={filter} onChange={setFilter} />
        </>
      }
    >
      {shown.length === 0 ? (
        <div className="fill">
          {filter ? (
            <Empty icon={SearchX} title="No events match">
              The last {MAX_FRAMES} frames are searched here
              {hasKind(channel, 'log') ? '.' : ', and all of them in the Wire view.'}
            </Empty>
          ) : (
            <Empty icon={ScrollText} title="No events yet" />
          )}
        </div>
      ) : (
        <VirtualList
          label={`Events of ${channel.id}`}
          count={shown.length}
          activeIndex={shown.findIndex(({ key }) => key === selected?.key)}
          onActiveIndex={select}
          followsEnd={followsEnd}
          onFollowsEnd={(isAtEnd) => setFollowsEnd(isAtEnd && !selected)}
        >
          {(index) => {
            const line = shown[index];
            return (
              line && (
                <div
                  className="list-row mono"
                  data-selected={line.key === selected?.key}
                  onClick={() => select(index)}
                >
                  <span className="muted">{formatTime(line.captureNs)}</span>
                  {line.level && (
                    <span className="toned log-level" data-tone={LEVEL_TONES[line.level]}>
                      {line.level}
                    </span>
                  )}
                  <span className="clip grow log-text" data-fault={line.value === undefined}>
                    {line.text}
                  </span>
                  {line.count > 1 && <span className="muted">×{line.count}</span>}
                </div>
              )
            );
          }}
        </VirtualList>
      )}
      {selected && (
        <div className="panel log-detail">
          <JsonTree label="Event as JSON" value={selected.value ?? selected.text} isExact />
          <IconButton icon={X} label="Close the event" onClick={() => setSelected(undefined)} />
        </div>
      )}
    </ChannelFrame>
  );
});
