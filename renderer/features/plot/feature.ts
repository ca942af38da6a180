import { ChartLine } from 'lucide-react';
import { hasKind } from '#shared/codecs/registry.ts';
import type { Feature } from '../../sdk/feature.ts';

export const plot: Feature = {
  panels: {
    plot: {
      title: 'Plot',
      icon: ChartLine,
      home: 'below',
      worksWithoutAwp: true,
      isEmpty: ({ channels }) => !channels.some((channel) => hasKind(channel, 'values')),
      load: () => import('./PlotPanel.tsx'),
    },
  },
  commands: {
    Panels: ({ dock }) => [
      { id: 'new-plot', title: 'New plot', run: dock && (() => dock.add('plot', { signals: [] })) },
    ],
  },
};
