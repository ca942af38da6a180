import { ScrollText } from 'lucide-react';
import { roleOf } from '#shared/codecs/registry.ts';
import type { Feature } from '../../sdk/feature.ts';

export const log: Feature = {
  panels: {
    log: {
      title: 'Log',
      icon: ScrollText,
      home: 'side',
      views: (channel) => roleOf(channel) === 'events',
      load: () => import('./LogPanel.tsx'),
    },
  },
};
