import { ChartLine } from 'lucide-react';
import type { DragEvent } from 'react';
import { plotSignals, SIGNAL_DRAG_TYPE } from '../../sdk/panel.ts';
import { useSource } from '../../sdk/source.ts';
import { IconButton } from '../../ui/Button.tsx';
import { ChannelFrame, channelViewer } from '../../sdk/views/ChannelFrame.tsx';
import { DecodedFrame } from '../../sdk/views/DecodedFrame.tsx';
import { isShortTuple, type JsonRow } from '../../ui/json-rows.ts';
import { JsonTree } from '../../ui/JsonTree.tsx';

export default channelViewer(function JsonPanel({ channel }) {
  const dock = useSource((state) => state.dock);

  // A vector is plotted whole, a line for each element.
  const signalsOf = ({ pointer, value }: JsonRow) =>
    (isShortTuple(value) ? value.map((_, index) => `${pointer}/${index}`) : [pointer]).map((path) => ({
      channel: channel.id,
      path,
    }));
  const run = (row: JsonRow) => plotSignals(dock, signalsOf(row));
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

  return (
    <ChannelFrame channel={channel}>
      <DecodedFrame channel={channel} expected="JSON" kind="values" isExact>
        {(value) => (
          <JsonTree
            label={`${channel.id} as JSON`}
            value={value}
            schema={channel.schema}
            rowAction={rowAction}
          />
        )}
      </DecodedFrame>
    </ChannelFrame>
  );
});
