import { ScanEye } from 'lucide-react';
import type { Feature } from '../../sdk/feature.ts';

export const basis: Feature = {
  panels: {
    basis: {
      title: 'Basis',
      icon: ScanEye,
      roomPx: 240,
      home: 'below',
      isEmpty: ({ selectedAction }) => !selectedAction,
      load: () => import('./BasisPanel.tsx'),
    },
  },
};
