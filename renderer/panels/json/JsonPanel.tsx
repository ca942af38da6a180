import { ChartLine } from 'lucide-react';
import { useMemo, type DragEvent } from 'react';
import { decodeJsonExactly } from '#shared/payloads/json.ts';
import { messageOf } from '#shared/problem.ts';
import { isUndecodableDelta, useFrame } from '../../state/frames.ts';
import { SIGNAL_DRAG_TYPE } from '../../state/panel.ts';
import { useSource } from '../../state/source.ts';
import { IconButton } from '../../ui/Button.tsx';
import { ChannelFrame, channelViewer } from '../../ui/ChannelFrame.tsx';
import { DELTA_REASON, FrameBytes } from '../../ui/FrameBytes.tsx';
import { isShortTuple, type JsonRow } from '../../ui/json-rows.ts';
import { JsonTree } from '../../ui/JsonTree.tsx';

export default channelViewer(function JsonPanel({ channel }) {
  const view = useFrame(channel.id);
  const dock = useSource((state) => state.dock);
  const decoded = useMemo(() => {
    try {
      return view && { value: decodeJsonExactly(view.frame.payload) };
    } catch (error) {
      return { fault: `This frame is not JSON: ${messageOf(error)}` };
    }
  }, [view]);

  // A vector is plotted whole, a line for each element.
  const signalsOf = ({ pointer, value }: JsonRow) =>
    (isShortTuple(value) ? value.map((_, index) => `${pointer}/${index}`) : [pointer]).map((path) => ({
      channel: channel.id,
      path,
    }));
  const run = (row: JsonRow) => dock?.plot(signalsOf(row));
  const rowAction = {
    appliesTo: ({ value }: JsonRow) =>
      ['number', 'bigint', 'string', 'boolean'].includes(typeof value) ||
      (isShortTuple(value) && value.length > 0),
    run,
    button: (row: JsonRow) => (
      <IconButton
        icon={ChartLine}
        label={`Plot ${row.keys.join('.')}`}
        tabIndex={-1}
        onClick={(event) => {
          event.stopPropagation();
          run(row);
        }}
      />
    ),
    onDragStart: (row: JsonRow, event: DragEvent) =>
      event.dataTransfer.setData(SIGNAL_DRAG_TYPE, JSON.stringify(signalsOf(row))),
  };

  const content = () => {
    if (!view || !decoded) return null;
    if (isUndecodableDelta(channel, view)) return <FrameBytes frame={view.frame} reason={DELTA_REASON} />;
    if ('fault' in decoded) return <FrameBytes frame={view.frame} reason={decoded.fault} tone="fault" />;
    return <JsonTree label={`${channel.id} as JSON`} value={decoded.value} rowAction={rowAction} />;
  };
  return <ChannelFrame channel={channel}>{content()}</ChannelFrame>;
});
