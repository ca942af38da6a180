import './scene-tree.css';
import { useMemo, useState } from 'react';
import { readSceneGraph } from '#shared/payloads/scene-graph.ts';
import { messageOf } from '#shared/problem.ts';
import { isUndecodableDelta, useFrame } from '../../state/frames.ts';
import { ChannelFrame, channelViewer } from '../../ui/ChannelFrame.tsx';
import { DELTA_REASON, FrameBytes } from '../../ui/FrameBytes.tsx';
import { SearchInput } from '../../ui/inputs.tsx';
import { EntityTree } from './EntityTree.tsx';

const INTERVAL_MS = 200;

export default channelViewer(function SceneTreePanel({ channel }) {
  const view = useFrame(channel.id, INTERVAL_MS);
  const [search, setSearch] = useState('');
  // Held here, so that what is unfolded outlasts a bad frame.
  const [opened, setOpened] = useState<ReadonlySet<string>>(new Set());
  const decoded = useMemo(() => {
    try {
      return view && { graph: readSceneGraph(view.frame.payload) };
    } catch (error) {
      return { fault: `This frame is not a scene graph: ${messageOf(error)}` };
    }
  }, [view]);

  const content = () => {
    if (!view || !decoded) return null;
    if (isUndecodableDelta(channel, view)) return <FrameBytes frame={view.frame} reason={DELTA_REASON} />;
    if ('fault' in decoded) return <FrameBytes frame={view.frame} reason={decoded.fault} tone="fault" />;
    return <EntityTree graph={decoded.graph} search={search} opened={opened} onOpened={setOpened} />;
  };
  const tools = (
    <span className="row scene-tree-search">
      <SearchInput label="Find an entity" value={search} onChange={setSearch} />
    </span>
  );
  return (
    <ChannelFrame channel={channel} tools={tools}>
      {content()}
    </ChannelFrame>
  );
});
