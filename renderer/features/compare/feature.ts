import { Ghost, GitCompareArrows } from 'lucide-react';
import type { Feature } from '../../sdk/feature.ts';
import { ShadowBanner } from './ShadowBanner.tsx';

export const compare: Feature = {
  panels: {
    compare: {
      title: 'Compare',
      icon: GitCompareArrows,
      home: 'below',
      load: () => import('./ComparePanel.tsx'),
    },
    shadow: { title: 'Shadow', icon: Ghost, home: 'below', load: () => import('./ShadowPanel.tsx') },
  },
  sourceBanners: ShadowBanner,
};
