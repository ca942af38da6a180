import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { split, tabs, type Layout, type PanelSpec } from './layout.ts';
import { panelKinds, viewersOf } from '../../sdk/registry.tsx';
import { SIDEBAR_PX } from './sidebars.ts';
import type { WorkspacePlan } from './workspaces.ts';

const MAX_VIEWERS = 7;
/** Default layouts are drawn up for this width, with shares in pixels. */
const WIDTH_PX = 1280;

const specsOf = (kinds: string[]): PanelSpec[] => kinds.map((kind) => ({ kind }));

/** A workspace for a world that has never been seen: pictures beside the 3D view, other channels under them. */
export function defaultLayout(plan: WorkspacePlan, channels: Channel[]): Layout {
  if ('layOut' in plan) return { root: plan.layOut(channels, WIDTH_PX), widthPx: WIDTH_PX };
  const { left, below, belowShare, right } = plan;
  const order = panelKinds().map(([kind]) => kind);
  const viewers = channels
    .flatMap((channel) => {
      const [viewer] = viewersOf(channel);
      // What the 3D view draws needs no tab of its own.
      return viewer?.home === 'side' && !channel.id.startsWith('awp.')
        ? [{ kind: viewer.kind, params: { channel: channel.id } }]
        : [];
    })
    .sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind))
    .slice(0, MAX_VIEWERS);

  const best = viewers.filter(({ kind }) => kind === viewers[0]?.kind);
  const side = [...tabs(54, best), ...tabs(46, viewers.slice(best.length))];
  const middle = [
    ...split(100 - belowShare, [...tabs(59, specsOf(['scene3d'])), ...split(41, side)]),
    ...tabs(belowShare, specsOf(below)),
  ];
  const children = [
    ...tabs(SIDEBAR_PX.left, specsOf(left)),
    ...split(WIDTH_PX - SIDEBAR_PX.left - SIDEBAR_PX.right, middle),
    ...tabs(SIDEBAR_PX.right, specsOf(right)),
  ];
  return { root: { share: 1, children }, widthPx: WIDTH_PX };
}
