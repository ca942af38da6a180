import { ListTree } from 'lucide-react';
import { hasKind } from '#shared/codecs/registry.ts';
import type { Feature } from '../../sdk/feature.ts';

export const sceneTree: Feature = {
  panels: {
    'scene-tree': {
      title: 'Scene tree',
      icon: ListTree,
      home: 'side',
      views: (channel) => hasKind(channel, 'scene'),
      load: () => import('./SceneTreePanel.tsx'),
    },
  },
};
