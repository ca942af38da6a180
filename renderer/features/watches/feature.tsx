import { Eye } from 'lucide-react';
import type { Watch } from '#shared/data/watch.ts';
import { showDialog } from '../../sdk/dialog.ts';
import type { Feature } from '../../sdk/feature.ts';
import { IconButton } from '../../ui/Button.tsx';
import { useWatches } from './use-watches.ts';
import { WatchAlerts } from './WatchAlerts.tsx';
import { WatchDialog } from './WatchDialog.tsx';
import { WatchLanes } from './WatchLanes.tsx';

declare module '../../sdk/dialog.ts' {
  interface DialogProps {
    watch: { watch?: Watch };
  }
}

function AddWatchButton() {
  return (
    <IconButton
      icon={Eye}
      label="Add a watch"
      disabled={!useWatches().hasRoom}
      onClick={() => showDialog({ kind: 'watch' })}
    />
  );
}

export const watches: Feature = {
  panels: {
    watches: {
      title: 'Watches',
      icon: Eye,
      home: 'right',
      worksWithoutAwp: true,
      load: () => import('./WatchesPanel.tsx'),
    },
  },
  commands: {
    Time: ({ source, dock }) => [
      {
        id: 'watch',
        title: 'Add a watch…',
        keywords: 'condition expression alert',
        run: source && dock && (() => showDialog({ kind: 'watch' })),
      },
    ],
  },
  dialogs: {
    watch: { View: ({ watch }) => <WatchDialog key={watch?.name} edited={watch} />, needsSource: true },
  },
  timelineTools: AddWatchButton,
  lanes: WatchLanes,
  toasts: WatchAlerts,
};
