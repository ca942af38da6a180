import { GitCompareArrows } from 'lucide-react';
import type { Feature } from '../../sdk/feature.ts';

export const compare: Feature = {
  panels: {
    compare: {
      title: 'Compare',
      icon: GitCompareArrows,
      home: 'below',
      load: () => import('./ComparePanel.tsx'),
    },
  },
};
