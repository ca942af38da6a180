import { use, useEffect, type ComponentType } from 'react';
import { showDialog, useDialog } from '../sdk/dialog.ts';
import type { Dialogs } from '../sdk/feature.ts';
import { features } from '../sdk/registry.tsx';
import { SourceContext } from '../sdk/source.ts';
import { SettingsDialog } from './SettingsDialog.tsx';
import { ShortcutsDialog } from './ShortcutsDialog.tsx';
import { FindDialog } from './timeline/FindDialog.tsx';

const OWN: Dialogs = {
  settings: { View: SettingsDialog },
  shortcuts: { View: ShortcutsDialog },
  find: { View: FindDialog, needsSource: true },
};

/** The open dialog. It belongs to what was on screen when it opened, and goes with that. */
export function OpenDialog() {
  const dialog = useDialog((state) => state.dialog);
  const id = use(SourceContext)?.id;
  useEffect(() => () => showDialog(), [id]);
  if (!dialog) return null;

  const entry =
    OWN[dialog.kind] ?? features().find(({ dialogs }) => dialogs?.[dialog.kind])?.dialogs?.[dialog.kind];
  if (!entry || (entry.needsSource && id === undefined)) return null;
  // The kind that chose the view also gave the props their type.
  const View = entry.View as ComponentType<object>;
  return <View {...dialog} />;
}
