import { useCallback } from 'react';
import { words } from '#shared/base/format.ts';
import { useSource } from '../../../sdk/source.ts';
import { dashed, originOf, outline } from '../stage/shapes.ts';
import { themeColor, type Sketch } from '../stage/sketch.ts';
import { Sketched } from '../stage/Sketched.tsx';
import { useStageFact } from '../stage/use-stage.ts';
import { entityBox, findEntity, anchorOver } from '../stage/entity-boxes.ts';

const MAX_RELATIONS = 24;
/** More relations than this are drawn without their names. */
const MAX_NAMED = 3;

function paintPointedAt(sketch: Sketch, id: string | undefined, tone: 'accent' | 'muted'): void {
  const box = entityBox(sketch, findEntity(sketch, id));
  if (!box) return;
  const { entity, stageFromUnit } = box;
  outline(
    sketch,
    tone === 'accent' ? 'over' : 'bold',
    stageFromUnit,
    themeColor(tone === 'accent' ? tone : 'text'),
  );
  sketch.label({
    id: entity.id,
    text: entity.id,
    note: entity.class,
    tone,
    ...anchorOver(box),
    rank: 'pointed',
  });
}

function paintRelations(sketch: Sketch, id: string): void {
  const own = entityBox(sketch, findEntity(sketch, id));
  if (!own) return;
  const relations = [...sketch.read('graphs').values()]
    .flatMap((graph) => graph.relations.filter(({ subject, object }) => subject === id || object === id))
    .slice(0, MAX_RELATIONS);
  for (const { type, subject, object } of relations) {
    const other = entityBox(sketch, findEntity(sketch, subject === id ? object : subject));
    if (!other) continue;
    const color = themeColor('violet');
    const at = originOf(other.stageFromUnit);
    dashed(sketch, 'over', originOf(own.stageFromUnit), at, color);
    outline(sketch, 'thin', other.stageFromUnit, color);
    if (relations.length > MAX_NAMED) continue;
    const text = subject === id ? `${words(type)} ${object}` : `${subject} ${words(type)} it`;
    sketch.label({ id: `relation/${text}`, text, tone: 'violet', at, rank: 'optional' });
  }
}

/** The selected entity with its relations, and the one under the pointer. */
export function SelectionLayer() {
  const selected = useSource(({ selectedEntity }) => selectedEntity);
  const hovered = useStageFact(({ hoveredEntity }) => hoveredEntity);
  const painter = useCallback(
    (sketch: Sketch) => {
      paintPointedAt(sketch, selected, 'accent');
      if (selected !== undefined) paintRelations(sketch, selected);
      if (hovered !== selected) paintPointedAt(sketch, hovered, 'muted');
    },
    [selected, hovered],
  );
  return <Sketched name="Selection" painter={painter} />;
}
