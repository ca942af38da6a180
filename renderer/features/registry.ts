import type { Feature } from '../sdk/feature.ts';
import { actions } from './actions/feature.ts';
import { approvals } from './approvals/feature.tsx';
import { audio } from './audio/feature.ts';
import { basis } from './basis/feature.ts';
import { bytes } from './bytes/feature.ts';
import { compare } from './compare/feature.ts';
import { connect } from './connect/feature.tsx';
import { demo } from './demo/feature.tsx';
import { diagnostics } from './diagnostics/feature.ts';
import { episodes } from './episodes/feature.tsx';
import { explorer } from './explorer/feature.ts';
import { exporting } from './export/feature.tsx';
import { files } from './files/feature.tsx';
import { findings } from './findings/feature.ts';
import { health } from './health/feature.ts';
import { image } from './image/feature.ts';
import { json } from './json/feature.ts';
import { library } from './library/feature.tsx';
import { links } from './links/feature.tsx';
import { log } from './log/feature.ts';
import { markers } from './markers/feature.tsx';
import { plot } from './plot/feature.ts';
import { reasoning } from './reasoning/feature.ts';
import { review } from './review/feature.tsx';
import { runs } from './runs/feature.tsx';
import { sceneTree } from './scene-tree/feature.ts';
import { scene3d } from './scene3d/feature.ts';
import { screenTree } from './screen-tree/feature.ts';
import { session } from './session/feature.ts';
import { tap } from './tap/feature.tsx';
import { teleop } from './teleop/feature.ts';
import { watches } from './watches/feature.tsx';
import { wire } from './wire/feature.ts';

/** Menus and slots follow this order, and a channel opens in the first panel here that can show it. */
export const FEATURES: Feature[] = [
  explorer,
  scene3d,
  plot,
  wire,
  health,
  findings,
  basis,
  reasoning,
  compare,
  actions,
  tap,
  teleop,
  approvals,
  runs,
  demo,
  connect,
  session,
  files,
  markers,
  episodes,
  watches,
  library,
  links,
  exporting,
  review,
  diagnostics,
  image,
  sceneTree,
  screenTree,
  log,
  json,
  audio,
  bytes,
];
