import { Binary } from 'lucide-react';
import type { Feature } from '../../sdk/feature.ts';

export const bytes: Feature = {
  panels: {
    bytes: {
      title: 'Bytes',
      icon: Binary,
      home: 'side',
      views: () => true,
      load: () => import('./BytesPanel.tsx'),
    },
  },
};
