import { ChartLine } from 'lucide-react';
import type { Feature } from '../../sdk/feature.ts';

export const plot: Feature = {
  panels: {
    plot: {
      title: 'Plot',
      icon: ChartLine,
      home: 'below',
      worksWithoutAwp: true,
      load: () => import('./PlotPanel.tsx'),
    },
  },
  commands: {
    Panels: ({ dock }) => [
      { id: 'new-plot', title: 'New plot', run: dock && (() => dock.add('plot', { signals: [] })) },
    ],
  },
};
