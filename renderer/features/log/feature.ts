import { ScrollText } from 'lucide-react';
import type { Feature } from '../../sdk/feature.ts';

export const log: Feature = {
  panels: {
    log: {
      title: 'Log',
      icon: ScrollText,
      home: 'side',
      views: ({ modality }) => modality === 'text/event+json',
      load: () => import('./LogPanel.tsx'),
    },
  },
};
