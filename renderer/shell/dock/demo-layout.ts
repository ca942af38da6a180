import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { isPicture } from '#shared/codecs/registry.ts';
import { DEMO_ROBOT } from '../../sdk/demo.ts';
import { specsOf, split, tabs, type LayoutNode } from './layout.ts';
import { SIDEBAR_PX } from './sidebars.ts';

const SIGNALS = ['/v_mps', '/yaw_rate_radps'].map((path) => ({
  channel: `${DEMO_ROBOT}.proprio`,
  path,
}));

/** The demo's first screen: its agent's robot from outside and from within, how it moves, and what it was told to do. */
export function demoLayout(channels: Channel[], widthPx: number): LayoutNode {
  const stagePx = widthPx - SIDEBAR_PX.right;
  const pictures = channels.filter(isPicture).map(({ id }) => ({ kind: 'image', params: { channel: id } }));
  const scene = { kind: 'scene3d', params: { followedFrame: DEMO_ROBOT } };
  const children = [
    ...tabs(0.45 * stagePx, [scene, { kind: 'explorer' }]),
    ...tabs(0.55 * stagePx, [...pictures, ...specsOf(['story', 'reasoning', 'wire'])]),
    ...split(SIDEBAR_PX.right, [
      ...tabs(58, [{ kind: 'plot', params: { signals: SIGNALS } }]),
      ...tabs(42, specsOf(['actions', 'interventions'])),
    ]),
  ];
  return { share: 1, children };
}
