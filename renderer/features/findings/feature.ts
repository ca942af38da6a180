import { ShieldAlert } from 'lucide-react';
import type { Feature } from '../../sdk/feature.ts';

export const findings: Feature = {
  panels: {
    findings: {
      title: 'Findings',
      icon: ShieldAlert,
      home: 'below',
      load: () => import('./FindingsPanel.tsx'),
    },
  },
};
