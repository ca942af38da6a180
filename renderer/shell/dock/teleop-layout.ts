import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { isPicture } from '#shared/codecs/registry.ts';
import { specsOf, split, tabs, type LayoutNode } from './layout.ts';

const DRIVE_PX = 320;

/** What the operator drives by fills the window: the camera, or the 3D view where there is none. */
export function teleopLayout(channels: Channel[], widthPx: number): LayoutNode {
  const viewShare = channels.some(isPicture) ? 64 : 36;
  const stage = [
    ...tabs(viewShare, specsOf(['driving-view'])),
    ...tabs(100 - viewShare, specsOf(['scene3d'])),
  ];
  const children = [
    ...split(widthPx - DRIVE_PX, [...split(68, stage), ...tabs(32, specsOf(['sticks', 'mapping', 'plot']))]),
    ...tabs(DRIVE_PX, specsOf(['drive', 'episodes', 'actions'])),
  ];
  return { share: 1, children };
}
