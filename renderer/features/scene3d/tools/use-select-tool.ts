import { patchSource, useSourceInfo } from '../../../sdk/source.ts';
import { useStage, useStageFact } from '../stage/use-stage.ts';
import { entityAlong } from './picking.ts';
import type { Tool } from './tool.ts';

export function useSelectTool(): Tool {
  const { id } = useSourceInfo();
  const stage = useStage();
  const isOverEntity = useStageFact(({ hoveredEntity }) => hoveredEntity !== undefined);
  return {
    cursor: isOverEntity ? 'pointer' : undefined,
    move(pointer) {
      const isHovering = pointer !== undefined && !pointer.isDragging;
      stage.report({ hoveredEntity: isHovering ? entityAlong(stage.layers, pointer.ray) : undefined });
    },
    release({ ray, isDragging }) {
      if (!isDragging) patchSource(id, { selectedEntity: entityAlong(stage.layers, ray) });
    },
    cancel: () => patchSource(id, { selectedEntity: undefined }),
  };
}
