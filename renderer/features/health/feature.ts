import { Activity } from 'lucide-react';
import type { Feature } from '../../sdk/feature.ts';

export const health: Feature = {
  panels: {
    health: {
      title: 'Health',
      icon: Activity,
      home: 'below',
      load: () => import('./HealthPanel.tsx'),
    },
  },
};
