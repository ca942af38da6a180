import { Flag } from 'lucide-react';
import type { Marker } from '#shared/data/marker.ts';
import type { Feature } from '../../sdk/feature.ts';
import { shortcutLabel, SHORTCUTS } from '../../sdk/shortcuts.ts';
import { useSourceInfo } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { IconButton } from '../../ui/Button.tsx';
import { beginMarker } from './begin-marker.ts';
import { MarkerDialog } from './MarkerDialog.tsx';

declare module '../../sdk/dialog.ts' {
  interface DialogProps {
    marker: { marker: Marker };
  }
}

function AddMarkerButton() {
  const { id } = useSourceInfo();
  return (
    <IconButton
      icon={Flag}
      label={`Add a marker (${shortcutLabel(SHORTCUTS.marker)})`}
      onClick={() => attempt(beginMarker(id))}
    />
  );
}

export const markers: Feature = {
  panels: {
    markers: {
      title: 'Markers',
      icon: Flag,
      home: 'right',
      worksWithoutAwp: true,
      load: () => import('./MarkersPanel.tsx'),
    },
  },
  commands: {
    Time: ({ source, dock }) => [
      {
        id: 'marker',
        title: 'Add a marker',
        shortcut: SHORTCUTS.marker,
        keywords: 'note',
        run: source && dock && (() => beginMarker(source.id)),
      },
    ],
  },
  dialogs: {
    marker: { View: ({ marker }) => <MarkerDialog key={marker.id} marker={marker} />, needsSource: true },
  },
  timelineTools: AddMarkerButton,
};
