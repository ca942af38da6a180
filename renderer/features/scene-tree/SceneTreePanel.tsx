import './scene-tree.css';
import { useState } from 'react';
import { ChannelFrame, channelViewer } from '../../sdk/views/ChannelFrame.tsx';
import { DecodedFrame } from '../../sdk/views/DecodedFrame.tsx';
import { SearchInput } from '../../ui/inputs.tsx';
import { EntityTree } from './EntityTree.tsx';

const INTERVAL_MS = 200;

export default channelViewer(function SceneTreePanel({ channel }) {
  const [search, setSearch] = useState('');
  // Held here, so that what is unfolded outlasts a bad frame.
  const [opened, setOpened] = useState<ReadonlySet<string>>(new Set());
  const tools = (
    <span className="row scene-tree-search">
      <SearchInput label="Find an entity" placeholder="Find" value={search} onChange={setSearch} />
    </span>
  );
  return (
    <ChannelFrame channel={channel} tools={tools}>
      <DecodedFrame channel={channel} intervalMs={INTERVAL_MS} expected="a scene graph" kind="scene">
        {(graph) => <EntityTree graph={graph} search={search} opened={opened} onOpened={setOpened} />}
      </DecodedFrame>
    </ChannelFrame>
  );
});
