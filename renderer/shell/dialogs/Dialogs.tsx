import { use, useEffect } from 'react';
import { showDialog, useDialog } from '../../state/dialog.ts';
import { SourceContext } from '../../state/source.ts';
import { HandBackDialog } from '../control/HandBackDialog.tsx';
import { TakeControlDialog } from '../control/TakeControlDialog.tsx';
import { ReviewDialog } from '../review/ReviewDialog.tsx';
import { DeleteDialog } from './DeleteDialog.tsx';
import { ExportDialog } from './ExportDialog.tsx';
import { FindDialog } from './FindDialog.tsx';
import { KeepDialog } from './KeepDialog.tsx';
import { MarkerDialog } from './MarkerDialog.tsx';
import { SettingsDialog } from './SettingsDialog.tsx';
import { ShortcutsDialog } from './ShortcutsDialog.tsx';

const OF_A_SOURCE = {
  export: ExportDialog,
  keep: KeepDialog,
  find: FindDialog,
  review: ReviewDialog,
  'take-control': TakeControlDialog,
  'hand-back': HandBackDialog,
};

/** The open dialog. It belongs to what was on screen when it opened, and goes with that. */
export function Dialogs() {
  const dialog = useDialog((state) => state.dialog);
  const id = use(SourceContext)?.id;
  useEffect(() => () => showDialog(), [id]);

  if (dialog?.kind === 'settings') return <SettingsDialog />;
  if (dialog?.kind === 'shortcuts') return <ShortcutsDialog />;
  if (dialog?.kind === 'delete') return <DeleteDialog entry={dialog.entry} />;
  if (!dialog || id === undefined) return null;
  if (dialog.kind === 'marker') return <MarkerDialog key={dialog.marker.id} marker={dialog.marker} />;
  const Dialog = OF_A_SOURCE[dialog.kind];
  return <Dialog />;
}
