import { Braces } from 'lucide-react';
import { hasKind } from '#shared/codecs/registry.ts';
import type { Feature } from '../../sdk/feature.ts';

export const json: Feature = {
  panels: {
    json: {
      title: 'JSON',
      icon: Braces,
      home: 'side',
      views: (channel) => hasKind(channel, 'values'),
      load: () => import('./JsonPanel.tsx'),
    },
  },
};
