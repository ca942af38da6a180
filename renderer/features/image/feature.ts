import { Image } from 'lucide-react';
import type { Feature } from '../../sdk/feature.ts';

export const image: Feature = {
  panels: {
    image: {
      title: 'Image',
      icon: Image,
      home: 'side',
      views: ({ modality }) => modality === 'image/jpeg' || modality === 'image/raw',
      load: () => import('./ImagePanel.tsx'),
    },
  },
};
