import { FileClock } from 'lucide-react';
import { showDialog } from '../../sdk/dialog.ts';
import { engine } from '../../sdk/engine.ts';
import type { Feature } from '../../sdk/feature.ts';
import { chooseAndOpen, openPaths } from '../../sdk/open-files.ts';
import { FileBanners } from './FileBanners.tsx';
import { FileDrop } from './FileDrop.tsx';
import { FileFacts } from './FileFacts.tsx';
import { FileScreen } from './FileScreen.tsx';
import { OpenUrlDialog } from './OpenUrlDialog.tsx';
import { sessionCommands } from './session-commands.ts';

declare module '../../sdk/dialog.ts' {
  interface DialogProps {
    openUrl: object;
  }
}

export const files: Feature = {
  panels: {
    source: {
      title: 'Source',
      icon: FileClock,
      home: 'right',
      worksWithoutAwp: true,
      load: () => import('./SourcePanel.tsx'),
    },
  },
  commands: {
    File: ({ studio, source, dock }) => [
      {
        id: 'open-file',
        title: 'Open a recording or log…',
        shortcut: 'CmdOrCtrl+Shift+O',
        run: () => chooseAndOpen(),
      },
      {
        id: 'open-url',
        title: 'Open a recording or log by URL…',
        keywords: 'http https s3 remote',
        run: () => showDialog({ kind: 'openUrl' }),
      },
      ...(studio?.recentFiles ?? []).map(({ path }) => ({
        id: `recent-${path}`,
        submenu: 'Open recent',
        title: path,
        keywords: `open recent ${path.replace(/[\\/]/g, ' ')}`,
        run: () => openPaths([path]),
      })),
      {
        id: 'add-file',
        title: 'Add a recording or log to this timeline…',
        run: source && dock && (() => chooseAndOpen(source.id)),
      },
      ...(studio?.sources ?? [])
        .filter(({ timeline }) => source && timeline !== source.timeline)
        .map((other) => ({
          id: `share-${other.id}`,
          title: `Add ${other.name} to this timeline`,
          run: source && dock && (() => engine.shareTimeline(other.id, source.id)),
        })),
    ],
    Time: sessionCommands,
  },
  dialogs: { openUrl: { View: OpenUrlDialog } },
  screen: ({ source }, workbench) => source?.file && <FileScreen file={source.file}>{workbench}</FileScreen>,
  sourceStatus: ({ file }) => file && <FileFacts file={file} />,
  sourceBanners: FileBanners,
  overlays: FileDrop,
};
