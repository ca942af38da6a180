import { Download } from 'lucide-react';
import { showDialog } from '../../sdk/dialog.ts';
import type { Feature } from '../../sdk/feature.ts';
import { shortcutLabel, SHORTCUTS } from '../../sdk/shortcuts.ts';
import { IconButton } from '../../ui/Button.tsx';
import { ExportDialog } from './ExportDialog.tsx';
import { ExportToasts } from './ExportToasts.tsx';

declare module '../../sdk/dialog.ts' {
  interface DialogProps {
    export: object;
  }
}

export const exporting: Feature = {
  commands: {
    File: ({ dock }) => [
      {
        id: 'export',
        title: 'Export…',
        shortcut: SHORTCUTS.export,
        keywords: 'mcap foxglove rerun trace csv parquet report',
        run: dock && (() => showDialog({ kind: 'export' })),
      },
    ],
  },
  dialogs: { export: { View: ExportDialog, needsSource: true } },
  timelineTools: () => (
    <IconButton
      icon={Download}
      label={`Export… (${shortcutLabel(SHORTCUTS.export)})`}
      onClick={() => showDialog({ kind: 'export' })}
    />
  ),
  toasts: ExportToasts,
};
