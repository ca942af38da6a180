import { create } from 'zustand';
import type { SourceId } from '#shared/api/engine.ts';
import type { LibraryEntry, Marker } from '#shared/api/recordings.ts';
import { engine } from './engine.ts';
import { query } from './query.ts';
import { infoOf, sourceState } from './source.ts';

export type OpenDialog =
  | { kind: 'export' | 'keep' | 'find' | 'review' | 'take-control' | 'hand-back' }
  | { kind: 'settings' }
  | { kind: 'shortcuts' }
  | { kind: 'marker'; marker: Marker }
  | { kind: 'delete'; entry: LibraryEntry };

export const useDialog = create<{ dialog?: OpenDialog }>(() => ({}));

export const showDialog = (dialog?: OpenDialog) => useDialog.setState({ dialog });

/** Closes the open dialog once `work` has succeeded, and not one that has taken its place by then. */
export async function closeDialogAfter(work: Promise<unknown>): Promise<void> {
  const { dialog } = useDialog.getState();
  await work;
  if (useDialog.getState().dialog === dialog) showDialog();
}

/** The marker takes its place at once, so that the time spent on its note does not move it. */
export async function beginMarker(id: SourceId): Promise<void> {
  const { atNs } = await query(id, 'moment', {}, sourceState(id).cursor);
  // A clip lists only the markers within it, and its cursor may stand past its end.
  const timeNs = Math.min(atNs, (infoOf(id)?.file && sourceState(id).extent?.toNs) ?? Infinity);
  const marker = { id: crypto.randomUUID(), timeNs, note: '', createdAt: new Date().toISOString() };
  await engine.setMarker(id, marker);
  showDialog({ kind: 'marker', marker });
}
