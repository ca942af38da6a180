import { Box } from 'lucide-react';
import { hasKind, mainKindOf } from '#shared/codecs/registry.ts';
import type { Feature } from '../../sdk/feature.ts';
import { chooseModel } from '../../sdk/robot-files.ts';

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
  commands: {
    File: ({ source, dock }) => [
      {
        id: 'add-model',
        title: 'Add a robot model…',
        keywords: 'urdf xacro gltf mesh',
        run: source && dock && (() => chooseModel(source.id)),
      },
    ],
  },
};
