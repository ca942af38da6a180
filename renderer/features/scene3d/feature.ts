import { Box } from 'lucide-react';
import type { Feature } from '../../sdk/feature.ts';

export const scene3d: Feature = {
  panels: {
    scene3d: {
      title: '3D',
      icon: Box,
      home: 'stage',
      views: ({ id, modality }) => modality === 'pointcloud/xyz32' || id === 'awp.tf',
      load: () => import('./Scene3dPanel.tsx'),
    },
  },
};
