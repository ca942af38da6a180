import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { isPicture } from '#shared/codecs/registry.ts';
import type { LayoutNode } from './layout.ts';

const DRIVE_PX = 320;

const tabs = (share: number, ...kinds: string[]): LayoutNode => ({
  share,
  tabs: kinds.map((kind) => ({ kind })),
  active: 0,
});

/** What the operator drives by fills the window: the camera, or the 3D view where there is none. */
export function teleopLayout(channels: Channel[], widthPx: number): LayoutNode {
  const viewShare = channels.some(isPicture) ? 64 : 36;
  const stage = { share: 68, children: [tabs(viewShare, 'driving-view'), tabs(100 - viewShare, 'scene3d')] };
  return {
    share: 1,
    children: [
      {
        share: widthPx - DRIVE_PX,
        children: [stage, tabs(32, 'sticks', 'mapping', 'plot')],
      },
      tabs(DRIVE_PX, 'drive', 'episodes', 'actions'),
    ],
  };
}
