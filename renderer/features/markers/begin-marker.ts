import type { SourceId } from '#shared/api/engine.ts';
import { showDialog } from '../../sdk/dialog.ts';
import { engine } from '../../sdk/engine.ts';
import { query } from '../../sdk/query.ts';
import { infoOf, sourceState } from '../../sdk/source.ts';

/** The marker takes its place at once, so that the time spent on its note does not move it. */
export async function beginMarker(id: SourceId): Promise<void> {
  const { atNs } = await query(id, 'moment', {}, sourceState(id).cursor);
  // A clip lists only the markers within it, and its cursor may stand past its end.
  const timeNs = Math.min(atNs, (infoOf(id)?.file && sourceState(id).extent?.toNs) ?? Infinity);
  const session = infoOf(id)?.file?.sessions?.shown?.ref;
  const marker = { id: crypto.randomUUID(), timeNs, note: '', createdAt: new Date().toISOString(), session };
  await engine.setMarker(id, marker);
  showDialog({ kind: 'marker', marker });
}
