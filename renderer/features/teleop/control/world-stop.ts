import type { EngineState } from '#shared/api/engine.ts';
import { engine } from '../../../sdk/engine.ts';
import { attempt, useStudio } from '../../../sdk/studio.ts';
import { stopListening } from '../state/teleop.ts';

/** The sources whose sessions were granted the world's own `stop` action. */
export const stoppable = (studio: EngineState | undefined) =>
  studio?.sources.filter(({ control }) => control !== undefined && control.stoppable.length > 0) ?? [];

/** It reaches every such session, whichever is on screen and wherever its cursor is. */
export function stopWorlds(): void {
  for (const { id } of stoppable(useStudio.getState().engine)) attempt(engine.stopWorld(id));
  stopListening();
}
