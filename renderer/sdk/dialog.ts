import { create } from 'zustand';
import type { DatasetSubject } from '#shared/api/episodes.ts';

/** The props of each dialog, by its kind. A feature adds its own kinds with `declare module`. */
export interface DialogProps {
  settings: object;
  shortcuts: object;
  find: object;
  dataset: { subject: DatasetSubject };
}

type OpenDialog = { [Kind in keyof DialogProps]: { kind: Kind } & DialogProps[Kind] }[keyof DialogProps];

export const useDialog = create<{ dialog?: OpenDialog }>(() => ({}));

export const showDialog = (dialog?: OpenDialog) => useDialog.setState({ dialog });

/** Closes the open dialog once `work` has succeeded, and not one that has taken its place by then. */
export async function closeDialogAfter(work: Promise<unknown>): Promise<void> {
  const { dialog } = useDialog.getState();
  await work;
  if (useDialog.getState().dialog === dialog) showDialog();
}
