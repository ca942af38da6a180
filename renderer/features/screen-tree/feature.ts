import { ListTree } from 'lucide-react';
import { isScreenTree } from '#shared/screen/profile.ts';
import type { Feature } from '../../sdk/feature.ts';

export const screenTree: Feature = {
  panels: {
    'screen-tree': {
      title: 'Page tree',
      icon: ListTree,
      home: 'side',
      views: isScreenTree,
      load: () => import('./ScreenTreePanel.tsx'),
    },
  },
};
