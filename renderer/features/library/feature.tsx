import { Pin } from 'lucide-react';
import type { LibraryEntry } from '#shared/api/recordings.ts';
import { showDialog } from '../../sdk/dialog.ts';
import type { Feature } from '../../sdk/feature.ts';
import { showSource } from '../../sdk/studio.ts';
import { IconButton } from '../../ui/Button.tsx';
import { BudgetSettings } from './BudgetSettings.tsx';
import { DeleteDialog } from './DeleteDialog.tsx';
import { KeepDialog } from './KeepDialog.tsx';
import { Library } from './Library.tsx';

declare module '../../sdk/dialog.ts' {
  interface DialogProps {
    keep: object;
    delete: { entry: LibraryEntry };
  }
}

export const library: Feature = {
  commands: {
    File: ({ dock }) => [
      {
        id: 'library',
        title: 'Library',
        keywords: 'recordings recent',
        run: () => showSource(undefined),
      },
      {
        id: 'keep',
        title: 'Keep…',
        keywords: 'pin save name',
        run: dock && (() => showDialog({ kind: 'keep' })),
      },
    ],
  },
  dialogs: { keep: { View: KeepDialog, needsSource: true }, delete: { View: DeleteDialog } },
  timelineTools: () => <IconButton icon={Pin} label="Keep…" onClick={() => showDialog({ kind: 'keep' })} />,
  startCards: Library,
  settings: BudgetSettings,
};
