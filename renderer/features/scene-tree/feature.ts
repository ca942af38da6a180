import { ListTree } from 'lucide-react';
import { isSceneChannel } from '#shared/codecs/scene-graph.ts';
import type { Feature } from '../../sdk/feature.ts';

export const sceneTree: Feature = {
  panels: {
    'scene-tree': {
      title: 'Scene tree',
      icon: ListTree,
      home: 'side',
      views: isSceneChannel,
      load: () => import('./SceneTreePanel.tsx'),
    },
  },
};
