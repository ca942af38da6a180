import { AudioLines } from 'lucide-react';
import type { Feature } from '../../sdk/feature.ts';

export const audio: Feature = {
  panels: {
    audio: {
      title: 'Audio',
      icon: AudioLines,
      home: 'side',
      views: ({ modality }) => modality === 'audio/pcm',
      load: () => import('./AudioPanel.tsx'),
    },
  },
};
