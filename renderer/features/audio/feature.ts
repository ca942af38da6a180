import { AudioLines } from 'lucide-react';
import { hasKind } from '#shared/codecs/registry.ts';
import type { Feature } from '../../sdk/feature.ts';

export const audio: Feature = {
  panels: {
    audio: {
      title: 'Audio',
      icon: AudioLines,
      home: 'side',
      views: (channel) => hasKind(channel, 'audio'),
      load: () => import('./AudioPanel.tsx'),
    },
  },
};
