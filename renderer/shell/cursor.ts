import type { SourceId } from '#shared/api/engine.ts';
import { engine } from '../state/engine.ts';
import { patchSource, sourceState } from '../state/source.ts';
import { attempt } from '../state/studio.ts';

/** A world must not be ticked on by someone who no longer sees its present. */
export function seek(id: SourceId, timeNs: number): void {
  if (sourceState(id).cursor === 'live') attempt(engine.stopTicking(id));
  patchSource(id, { cursor: Math.round(timeNs), posePick: undefined });
}

export function togglePause(id: SourceId): void {
  const { cursor, moment } = sourceState(id);
  if (cursor !== 'live') patchSource(id, { cursor: 'live' });
  else if (moment) seek(id, moment.atNs);
}
