import { clsx } from 'clsx';
import { Boxes, ChevronDown, ChevronRight, SearchX } from 'lucide-react';
import { useEffect, useEffectEvent, useMemo } from 'react';
import { formatCount } from '#shared/base/format.ts';
import type { SceneGraph } from '#shared/codecs/kinds/scene.ts';
import { patchSource, useSource, useSourceInfo } from '../../sdk/source.ts';
import { controllerOf, useOwnEmbodiments } from '../../sdk/views/entity-look.ts';
import { EntityCard, EntitySwatch } from '../../sdk/views/EntityCard.tsx';
import { Badge, Empty, Note } from '../../ui/messages.tsx';
import { VirtualList } from '../../ui/VirtualList.tsx';
import { ancestorsOf, entityRows, findParents, type EntityRow } from './entity-rows.ts';

const INDENT_PX = 14;
const MAX_INDENTS = 12;

interface EntityTreeProps {
  graph: SceneGraph;
  search: string;
  opened: ReadonlySet<string>;
  onOpened: (opened: ReadonlySet<string>) => void;
}

export function EntityTree({ graph, search, opened, onOpened }: EntityTreeProps) {
  const { id } = useSourceInfo();
  const own = useOwnEmbodiments();
  const selectedId = useSource(({ selectedEntity }) => selectedEntity);
  const parents = useMemo(() => findParents(graph), [graph]);
  const rows = useMemo(() => entityRows(graph, parents, opened, search), [graph, parents, opened, search]);
  const selected = graph.entities.get(selectedId ?? '');
  const activeIndex = rows.findIndex(({ entity }) => entity === selected);

  // What is selected elsewhere, or is carried off to another parent, is brought into view.
  const selectedParent = parents.get(selectedId ?? '');
  const reveal = useEffectEvent((entity: string) =>
    onOpened(new Set([...opened, ...ancestorsOf(parents, entity)])),
  );
  useEffect(() => {
    if (selectedId !== undefined && selectedParent !== undefined) reveal(selectedId);
  }, [selectedId, selectedParent]);

  const select = (selectedEntity: string | undefined) => patchSource(id, { selectedEntity });
  const toggle = ({ entity }: EntityRow) => {
    const next = new Set(opened);
    if (!next.delete(entity.id)) next.add(entity.id);
    onOpened(next);
  };
  const onKey = (key: string) => {
    const row = rows[activeIndex];
    if (key === 'Escape') select(undefined);
    else if (row?.isOpen !== undefined && ['Enter', row.isOpen ? 'ArrowLeft' : 'ArrowRight'].includes(key))
      toggle(row);
    else if (row?.parent !== undefined && key === 'ArrowLeft') select(row.parent);
  };

  const renderRow = (index: number) => {
    const row = rows[index];
    if (!row) return null;
    const { entity, depth, isOpen, isMatch } = row;
    const controller = controllerOf(entity, own);
    return (
      <div
        className={clsx('list-row entity-row', !isMatch && 'muted')}
        style={{ paddingLeft: 4 + Math.min(depth, MAX_INDENTS) * INDENT_PX }}
        aria-current={index === activeIndex}
        data-selected={index === activeIndex}
        onClick={() => select(entity.id)}
      >
        <span className="twisty" onClick={() => isOpen !== undefined && toggle(row)}>
          {isOpen !== undefined && (isOpen ? <ChevronDown /> : <ChevronRight />)}
        </span>
        <EntitySwatch entity={entity} />
        <span className="clip">{entity.id}</span>
        <span className="muted clip grow">{entity.class}</span>
        {controller && (
          <Badge tone={controller.tone} title={`Controlled by ${controller.word}`}>
            {controller.word}
          </Badge>
        )}
        <small className="muted clip">{entity.affordances.slice(0, 3).join(', ')}</small>
      </div>
    );
  };

  const nothing =
    graph.entities.size === 0 ? (
      <Empty icon={Boxes} title="The scene is empty" />
    ) : (
      <Empty icon={SearchX} title="No entity matches">
        A search looks at ids, classes, affordances and state.
      </Empty>
    );
  return (
    <div className="entity-tree fill">
      <div className="panel">
        {graph.skipped > 0 && (
          <Note tone="warn">{formatCount(graph.skipped, 'item')} of the list could not be shown.</Note>
        )}
        {rows.length === 0 ? (
          nothing
        ) : (
          <VirtualList
            label="Entities"
            count={rows.length}
            activeIndex={activeIndex}
            onActiveIndex={(index) => select(rows[index]?.entity.id)}
            onKey={onKey}
          >
            {renderRow}
          </VirtualList>
        )}
      </div>
      {selected && <EntityCard entity={selected} graph={graph} />}
    </div>
  );
}
