import type { LayerEntry, LayerKind, WorldContents } from '../stage/layer-kind.ts';
import { isLayerOn } from '../stage/settings.ts';
import { clouds } from './cloud/CloudLayer.tsx';
import { entities } from './EntitiesLayer.tsx';
import { envelopes } from './EnvelopesLayer.tsx';
import { figures } from './FiguresLayer.tsx';
import { frames } from './FramesLayer.tsx';
import { frustums } from './FrustumLayer.tsx';
import { grid } from './GridLayer.tsx';
import { robots } from './robot/RobotLayer.tsx';
import { targets } from './TargetsLayer.tsx';
import { trails } from './TrailLayer.tsx';

/** In the order of the Layers menu. */
export const KINDS: LayerKind[] = [
  entities,
  robots,
  figures,
  clouds,
  frustums,
  trails,
  targets,
  envelopes,
  frames,
  grid,
];

/** `switched` is the user's choice, by key. */
export const listLayers = (world: WorldContents, switched: Record<string, unknown>): LayerEntry[] =>
  KINDS.flatMap((kind) =>
    kind.list(world).map((offer) => ({ ...offer, kind, isOn: isLayerOn(offer, switched) })),
  );
