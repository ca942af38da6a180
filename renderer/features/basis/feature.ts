import { ScanEye } from 'lucide-react';
import type { Feature } from '../../sdk/feature.ts';
import { lacksBasis } from '../../sdk/selected-action.ts';

export const basis: Feature = {
  panels: {
    basis: {
      title: 'Basis',
      icon: ScanEye,
      roomPx: 240,
      home: 'below',
      isEmpty: ({ selectedAction }) => !selectedAction,
      lacksData: async (id, { selectedAction }) => selectedAction && lacksBasis(id, selectedAction),
      load: () => import('./BasisPanel.tsx'),
    },
  },
};
