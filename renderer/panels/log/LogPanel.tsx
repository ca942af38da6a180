import './log.css';
import { SearchX, X } from 'lucide-react';
import { useState } from 'react';
import type { FrameView } from '#shared/api/queries.ts';
import { isObject } from '#shared/json.ts';
import { decodeJson } from '#shared/payloads/json.ts';
import { messageOf } from '#shared/problem.ts';
import { useRecentFrames } from '../../state/recent-frames.ts';
import { IconButton } from '../../ui/Button.tsx';
import { ChannelFrame, channelViewer } from '../../ui/ChannelFrame.tsx';
import { formatTime } from '../../ui/format.ts';
import { SearchInput } from '../../ui/inputs.tsx';
import { JsonTree } from '../../ui/JsonTree.tsx';
import { Empty } from '../../ui/messages.tsx';
import { VirtualList } from '../../ui/VirtualList.tsx';

const MAX_FRAMES = 5000;
const LINE_CHARACTERS = 2000;

interface Line {
  timeNs: number;
  captureNs: number;
  text: string;
  /** Absent where the frame is not JSON; `text` then says why. */
  value?: unknown;
}

function readLine({ timeNs, captureNs, frame }: FrameView): Line {
  try {
    const value = decodeJson(frame.payload);
    const text = isObject(value)
      ? Object.entries(value)
          .map(([key, field]) => `${key}: ${typeof field === 'string' ? field : JSON.stringify(field)}`)
          .join('  ')
      : JSON.stringify(value);
    return { timeNs, captureNs, text: text.slice(0, LINE_CHARACTERS), value };
  } catch (error) {
    return { timeNs, captureNs, text: `Not JSON: ${messageOf(error)}` };
  }
}

/** A channel that repeats its state would bury its changes, so equal lines in a row are one. */
function foldRepeats(lines: Line[]): (Line & { count: number })[] {
  const folded: (Line & { count: number })[] = [];
  for (const line of lines) {
    const last = folded.at(-1);
    if (last?.text === line.text) last.count += 1;
    else folded.push({ ...line, count: 1 });
  }
  return folded;
}

export default channelViewer(function LogPanel({ channel }) {
  const [lines, setLines] = useState<ReturnType<typeof foldRepeats>>([]);
  const [filter, setFilter] = useState('');
  const [followsEnd, setFollowsEnd] = useState(true);
  const [selected, setSelected] = useState<Line>();
  useRecentFrames({
    channel: channel.id,
    limit: MAX_FRAMES,
    intervalMs: 200,
    read: readLine,
    show: (items) => setLines(foldRepeats(items)),
  });

  const shown = lines.filter(({ text }) => text.toLowerCase().includes(filter.toLowerCase()));
  const select = (index: number) => {
    setSelected(shown[index]);
    setFollowsEnd(false);
  };
  return (
    <ChannelFrame
      channel={channel}
      tools={<SearchInput label="Filter" value={filter} onChange={setFilter} />}
    >
      {shown.length === 0 ? (
        <div className="fill">
          {filter && (
            <Empty icon={SearchX} title="No events match">
              The last {MAX_FRAMES} frames are searched here, and all of them in the Wire view.
            </Empty>
          )}
        </div>
      ) : (
        <VirtualList
          label={`Events of ${channel.id}`}
          count={shown.length}
          activeIndex={shown.findIndex(({ timeNs }) => timeNs === selected?.timeNs)}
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
                  data-selected={line.timeNs === selected?.timeNs}
                  onClick={() => select(index)}
                >
                  <span className="muted">{formatTime(line.captureNs)}</span>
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
