import './screen-tree.css';
import { clsx } from 'clsx';
import { ChevronDown, ChevronRight, ListTree, SearchX } from 'lucide-react';
import { useEffect, useEffectEvent, useMemo, useState } from 'react';
import { formatCount } from '#shared/base/format.ts';
import { readScreenTree, shownRows, type ScreenNode } from '#shared/screen/tree.ts';
import { patchSource, useSource, useSourceInfo } from '../../sdk/source.ts';
import { ChannelFrame, channelViewer } from '../../sdk/views/ChannelFrame.tsx';
import { DecodedFrame } from '../../sdk/views/DecodedFrame.tsx';
import { SearchInput } from '../../ui/inputs.tsx';
import { Badge, Empty, Note } from '../../ui/messages.tsx';
import { VirtualList } from '../../ui/VirtualList.tsx';

const INTERVAL_MS = 200;
const INDENT_PX = 10;
const MAX_INDENTS = 12;

interface TreeProps {
  payload: unknown;
  search: string;
  folded: ReadonlySet<string>;
  onFolded: (folded: ReadonlySet<string>) => void;
}

function Tree({ payload, search, folded, onFolded }: TreeProps) {
  const { id } = useSourceInfo();
  const selectedId = useSource(({ selectedNode }) => selectedNode);
  const tree = useMemo(() => readScreenTree(payload), [payload]);
  const rows = useMemo(() => shownRows(tree, search, folded), [tree, search, folded]);
  const { nodes, url, isCut } = tree;
  const activeIndex = rows.findIndex(({ node }) => node.id === selectedId);

  // What is picked on the picture is brought into view.
  const reveal = useEffectEvent((nodeId: string) => {
    const next = new Set(folded);
    let node = nodes.find((each) => each.id === nodeId);
    while (node && (node = nodes[node.parent])) next.delete(node.id);
    if (next.size < folded.size) onFolded(next);
  });
  useEffect(() => {
    if (selectedId !== undefined) reveal(selectedId);
  }, [selectedId]);
  useEffect(() => () => patchSource(id, { hoveredNode: undefined }), [id]);

  const select = (node: ScreenNode | undefined) => patchSource(id, { selectedNode: node?.id });
  const canFold = (index: number) => search.trim() === '' && nodes[index + 1]?.parent === index;
  const toggle = (node: ScreenNode) => {
    const next = new Set(folded);
    if (!next.delete(node.id)) next.add(node.id);
    onFolded(next);
  };
  const onKey = (key: string) => {
    const row = rows[activeIndex];
    if (key === 'Escape') select(undefined);
    if (!row) return;
    const { node, index } = row;
    if (canFold(index) && ['Enter', folded.has(node.id) ? 'ArrowRight' : 'ArrowLeft'].includes(key))
      toggle(node);
    else if (key === 'ArrowLeft') select(nodes[node.parent] ?? node);
  };
  const renderRow = (at: number) => {
    const row = rows[at];
    if (!row) return null;
    const { node, index, isMatch } = row;
    const { role, name, value, box, states, depth } = node;
    const place =
      box &&
      `${Math.round(box.width)}×${Math.round(box.height)} px at ${Math.round(box.x)}, ${Math.round(box.y)}`;
    return (
      <div
        className={clsx('list-row screen-node', !isMatch && 'muted')}
        style={{ paddingLeft: 4 + Math.min(depth, MAX_INDENTS) * INDENT_PX }}
        title={[name, value, states.join(', '), place].filter(Boolean).join('\n')}
        aria-current={at === activeIndex}
        data-selected={at === activeIndex}
        onClick={() => select(node)}
        onPointerEnter={() => patchSource(id, { hoveredNode: node.id })}
      >
        <span className="twisty" onClick={() => canFold(index) && toggle(node)}>
          {canFold(index) && (folded.has(node.id) ? <ChevronRight /> : <ChevronDown />)}
        </span>
        <span className="mono muted">{role}</span>
        <span className="clip">{name}</span>
        {value && (
          <span className="clip toned" data-tone="teal">
            {value}
          </span>
        )}
        {states.slice(0, 2).map((state) => (
          <Badge key={state}>{state}</Badge>
        ))}
      </div>
    );
  };

  if (nodes.length === 0)
    return (
      <Empty icon={ListTree} title="No elements">
        This frame is empty, or has no shape that the studio knows as a tree. The JSON viewer shows it as it
        is.
      </Empty>
    );
  return (
    <>
      {url && (
        <code className="muted clip screen-tree-url" title={url}>
          {url}
        </code>
      )}
      {isCut && <Note tone="warn">Only the first {formatCount(nodes.length, 'element')} are shown.</Note>}
      {rows.length === 0 ? (
        <Empty icon={SearchX} title="No element matches">
          A search looks at roles, names, values and states.
        </Empty>
      ) : (
        <VirtualList
          label="Elements"
          count={rows.length}
          activeIndex={activeIndex}
          onActiveIndex={(at) => select(rows[at]?.node)}
          onKey={onKey}
          onPointerLeave={() => patchSource(id, { hoveredNode: undefined })}
        >
          {renderRow}
        </VirtualList>
      )}
    </>
  );
}

export default channelViewer(function ScreenTreePanel({ channel }) {
  const [search, setSearch] = useState('');
  const [folded, setFolded] = useState<ReadonlySet<string>>(new Set());
  const tools = (
    <span className="row screen-tree-search">
      <SearchInput label="Find an element" placeholder="Find" value={search} onChange={setSearch} />
    </span>
  );
  return (
    <ChannelFrame channel={channel} tools={tools}>
      <DecodedFrame channel={channel} intervalMs={INTERVAL_MS} expected="JSON" kind="values">
        {(payload) => <Tree payload={payload} search={search} folded={folded} onFolded={setFolded} />}
      </DecodedFrame>
    </ChannelFrame>
  );
});
