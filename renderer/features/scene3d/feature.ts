import { Box } from 'lucide-react';
import { hasKind, mainKindOf } from '#shared/codecs/registry.ts';
import type { Feature } from '../../sdk/feature.ts';

export const scene3d: Feature = {
  panels: {
    scene3d: {
      title: '3D',
      icon: Box,
      home: 'stage',
      worksWithoutAwp: true,
      views: (channel) =>
        mainKindOf(channel) === 'cloud' || hasKind(channel, 'transforms') || hasKind(channel, 'figures'),
      load: () => import('./Scene3dPanel.tsx'),
    },
  },
};
