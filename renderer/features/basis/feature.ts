import { ScanEye } from 'lucide-react';
import type { Feature } from '../../sdk/feature.ts';
import { query } from '../../sdk/query.ts';

export const basis: Feature = {
  panels: {
    basis: {
      title: 'Basis',
      icon: ScanEye,
      roomPx: 240,
      home: 'below',
      isEmpty: ({ selectedAction }) => !selectedAction,
      lacksData: async (id, { selectedAction }) =>
        selectedAction &&
        (await query(id, 'basis', { submittedNs: selectedAction.submittedNs }, 'live'))?.frames.length === 0,
      load: () => import('./BasisPanel.tsx'),
    },
  },
};
