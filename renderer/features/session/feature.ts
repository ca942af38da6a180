import { Settings2 } from 'lucide-react';
import type { Feature } from '../../sdk/feature.ts';

export const session: Feature = {
  panels: {
    session: {
      title: 'Session',
      icon: Settings2,
      home: 'right',
      load: () => import('./SessionPanel.tsx'),
    },
  },
};
