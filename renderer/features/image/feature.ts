import { Film, Image } from 'lucide-react';
import { isPicture } from '#shared/codecs/registry.ts';
import type { Feature } from '../../sdk/feature.ts';

export const image: Feature = {
  panels: {
    image: {
      title: 'Image',
      icon: Image,
      home: 'side',
      views: isPicture,
      load: () => import('./ImagePanel.tsx'),
    },
    'film-strip': {
      title: 'Film strip',
      icon: Film,
      home: 'below',
      load: () => import('./FilmStripPanel.tsx'),
    },
  },
};
