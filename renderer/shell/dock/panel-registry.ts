import { Binary, Braces, Cable, ChartLine, Compass, Settings2, Zap } from 'lucide-react';
import { lazy } from 'react';
import { isJsonModality } from '#shared/awp/modalities.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import type { PanelKind } from '../../state/panel.ts';

/**
 * Every kind of panel, by the name that saved layouts know it by. A channel opens in the first viewer here
 * that can show it.
 */
export const PANELS: Record<string, PanelKind> = {
  explorer: {
    title: 'Explorer',
    icon: Compass,
    home: 'left',
    component: lazy(() => import('../../panels/explorer/ExplorerPanel.tsx')),
  },
  plot: {
    title: 'Plot',
    icon: ChartLine,
    home: 'below',
    component: lazy(() => import('../../panels/plot/PlotPanel.tsx')),
  },
  wire: {
    title: 'Wire',
    icon: Cable,
    home: 'below',
    component: lazy(() => import('../../panels/wire/WirePanel.tsx')),
  },
  actions: {
    title: 'Actions',
    icon: Zap,
    home: 'right',
    component: lazy(() => import('../../panels/actions/ActionsPanel.tsx')),
  },
  session: {
    title: 'Session',
    icon: Settings2,
    home: 'right',
    component: lazy(() => import('../../panels/session/SessionPanel.tsx')),
  },

  json: {
    title: 'JSON',
    icon: Braces,
    home: 'side',
    views: ({ modality }) => isJsonModality(modality),
    component: lazy(() => import('../../panels/json/JsonPanel.tsx')),
  },
  bytes: {
    title: 'Bytes',
    icon: Binary,
    home: 'side',
    views: () => true,
    component: lazy(() => import('../../panels/bytes/BytesPanel.tsx')),
  },
};

export const panelKind = (kind: string): PanelKind | undefined =>
  Object.hasOwn(PANELS, kind) ? PANELS[kind] : undefined;

/** The kinds that can show a channel, best first. */
export const viewersOf = (channel: Channel): string[] =>
  Object.keys(PANELS).filter((kind) => PANELS[kind]?.views?.(channel));
