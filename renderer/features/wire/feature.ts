import { Cable } from 'lucide-react';
import type { Feature } from '../../sdk/feature.ts';

export const wire: Feature = {
  panels: {
    wire: {
      title: 'Wire',
      icon: Cable,
      home: 'below',
      load: () => import('./WirePanel.tsx'),
    },
  },
};
