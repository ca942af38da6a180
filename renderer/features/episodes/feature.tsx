import { Clapperboard } from 'lucide-react';
import { showDialog } from '../../sdk/dialog.ts';
import type { Feature } from '../../sdk/feature.ts';
import { DatasetDialog } from './DatasetDialog.tsx';
import { EpisodeLane } from './EpisodeLane.tsx';

export const episodes: Feature = {
  panels: {
    episodes: {
      title: 'Episodes',
      icon: Clapperboard,
      home: 'right',
      worksWithoutAwp: true,
      load: () => import('./EpisodesPanel.tsx'),
    },
  },
  commands: {
    File: ({ source }) => [
      {
        id: 'dataset',
        title: 'Export a LeRobot dataset…',
        keywords: 'episodes demonstrations training',
        run: source && (() => showDialog({ kind: 'dataset', subject: { source: source.id } })),
      },
    ],
  },
  lanes: EpisodeLane,
  dialogs: { dataset: { View: DatasetDialog } },
};
