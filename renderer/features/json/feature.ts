import { Braces } from 'lucide-react';
import { isJsonModality } from '#shared/awp/modalities.ts';
import type { Feature } from '../../sdk/feature.ts';

export const json: Feature = {
  panels: {
    json: {
      title: 'JSON',
      icon: Braces,
      home: 'side',
      views: ({ modality }) => isJsonModality(modality),
      load: () => import('./JsonPanel.tsx'),
    },
  },
};
