import {
  Box,
  ListTree,
  Activity,
  AudioLines,
  Image,
  ScrollText,
  Binary,
  Braces,
  Cable,
  ChartLine,
  Compass,
  Settings2,
  Zap,
  FileClock,
  Flag,
  ScanEye,
  ShieldAlert,
  CirclePause,
  GitCompareArrows,
  Gamepad2,
  Joystick,
  SlidersHorizontal,
  Video,
} from 'lucide-react';
import { isJsonModality } from '#shared/awp/modalities.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { isSceneChannel } from '#shared/payloads/scene-graph.ts';
import type { PanelKind } from '../../state/panel.ts';

const ofModality =
  (...modalities: string[]) =>
  ({ modality }: Channel) =>
    modalities.includes(modality);

/**
 * Every kind of panel, by the name that saved layouts know it by. A channel opens in the first viewer here
 * that can show it.
 */
export const PANELS: Record<string, PanelKind> = {
  explorer: {
    title: 'Explorer',
    icon: Compass,
    home: 'left',
    load: () => import('../../panels/explorer/ExplorerPanel.tsx'),
  },
  scene3d: {
    title: '3D',
    icon: Box,
    home: 'stage',
    views: ({ id, modality }) => modality === 'pointcloud/xyz32' || id === 'awp.tf',
    load: () => import('../../panels/scene3d/Scene3dPanel.tsx'),
  },
  plot: {
    title: 'Plot',
    icon: ChartLine,
    home: 'below',
    load: () => import('../../panels/plot/PlotPanel.tsx'),
  },
  wire: {
    title: 'Wire',
    icon: Cable,
    home: 'below',
    load: () => import('../../panels/wire/WirePanel.tsx'),
  },
  health: {
    title: 'Health',
    icon: Activity,
    home: 'below',
    load: () => import('../../panels/health/HealthPanel.tsx'),
  },
  findings: {
    title: 'Findings',
    icon: ShieldAlert,
    home: 'below',
    load: () => import('../../panels/findings/FindingsPanel.tsx'),
  },
  basis: {
    title: 'Basis',
    icon: ScanEye,
    roomPx: 240,
    home: 'below',
    load: () => import('../../panels/basis/BasisPanel.tsx'),
  },
  compare: {
    title: 'Compare',
    icon: GitCompareArrows,
    home: 'below',
    load: () => import('../../panels/compare/ComparePanel.tsx'),
  },
  actions: {
    title: 'Actions',
    icon: Zap,
    home: 'right',
    load: () => import('../../panels/actions/ActionsPanel.tsx'),
  },
  interventions: {
    title: 'Interventions',
    icon: CirclePause,
    home: 'right',
    load: () => import('../../panels/interventions/InterventionsPanel.tsx'),
  },
  drive: {
    title: 'Drive',
    icon: Gamepad2,
    home: 'right',
    load: () => import('../../panels/drive/DrivePanel.tsx'),
  },
  'driving-view': {
    title: 'Driving view',
    icon: Video,
    home: 'stage',
    load: () => import('../../panels/driving-view/DrivingViewPanel.tsx'),
  },
  sticks: {
    title: 'Sticks',
    icon: Joystick,
    home: 'below',
    load: () => import('../../panels/sticks/SticksPanel.tsx'),
  },
  mapping: {
    title: 'Mapping',
    icon: SlidersHorizontal,
    home: 'below',
    load: () => import('../../panels/mapping/MappingPanel.tsx'),
  },
  session: {
    title: 'Session',
    icon: Settings2,
    home: 'right',
    load: () => import('../../panels/session/SessionPanel.tsx'),
  },
  source: {
    title: 'Source',
    icon: FileClock,
    home: 'right',
    load: () => import('../../panels/source/SourcePanel.tsx'),
  },
  markers: {
    title: 'Markers',
    icon: Flag,
    home: 'right',
    load: () => import('../../panels/markers/MarkersPanel.tsx'),
  },

  image: {
    title: 'Image',
    icon: Image,
    home: 'side',
    views: ofModality('image/jpeg', 'image/raw'),
    load: () => import('../../panels/image/ImagePanel.tsx'),
  },
  'scene-tree': {
    title: 'Scene tree',
    icon: ListTree,
    home: 'side',
    views: isSceneChannel,
    load: () => import('../../panels/scene-tree/SceneTreePanel.tsx'),
  },
  log: {
    title: 'Log',
    icon: ScrollText,
    home: 'side',
    views: ofModality('text/event+json'),
    load: () => import('../../panels/log/LogPanel.tsx'),
  },
  json: {
    title: 'JSON',
    icon: Braces,
    home: 'side',
    views: ({ modality }) => isJsonModality(modality),
    load: () => import('../../panels/json/JsonPanel.tsx'),
  },
  audio: {
    title: 'Audio',
    icon: AudioLines,
    home: 'side',
    views: ofModality('audio/pcm'),
    load: () => import('../../panels/audio/AudioPanel.tsx'),
  },
  bytes: {
    title: 'Bytes',
    icon: Binary,
    home: 'side',
    views: () => true,
    load: () => import('../../panels/bytes/BytesPanel.tsx'),
  },
};

export const panelKind = (kind: string): PanelKind | undefined =>
  Object.hasOwn(PANELS, kind) ? PANELS[kind] : undefined;

/** The kinds that can show a channel, best first. */
export const viewersOf = (channel: Channel): string[] =>
  Object.keys(PANELS).filter((kind) => PANELS[kind]?.views?.(channel));
