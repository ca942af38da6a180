import type { Channel } from '#shared/awp/schemas/manifest.ts';
import type { LayoutNode, PanelSpec } from './layout.ts';
import { panelKind, PANELS, viewersOf } from './panel-registry.ts';
import type { WorkspacePlan } from './workspaces.ts';

const MAX_VIEWERS = 7;
const EXPLORER_PX = 256;
const CONSOLE_PX = 344;

const tabs = (share: number, specs: PanelSpec[]): LayoutNode[] =>
  specs.length > 0 ? [{ share, tabs: specs, active: 0 }] : [];
const split = (share: number, children: LayoutNode[]): LayoutNode[] =>
  children.length > 0 ? [{ share, children }] : [];

const specsOf = (kinds: string[]): PanelSpec[] => kinds.map((kind) => ({ kind }));

/** A workspace for a world that has never been seen: pictures beside the 3D view, other channels under them. */
export function defaultLayout(plan: WorkspacePlan, channels: Channel[], widthPx: number): LayoutNode {
  if ('layOut' in plan) return plan.layOut(channels, widthPx);
  const { left, below, belowShare, right } = plan;
  const order = Object.keys(PANELS);
  const viewers = channels
    .flatMap((channel) =>
      viewersOf(channel)
        .slice(0, 1)
        .map((kind) => ({ kind, params: { channel: channel.id } })),
    )
    // What the 3D view draws needs no tab of its own.
    .filter(({ kind, params }) => panelKind(kind)?.home === 'side' && !params.channel.startsWith('awp.'))
    .sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind))
    .slice(0, MAX_VIEWERS);

  const best = viewers.filter(({ kind }) => kind === viewers[0]?.kind);
  const side = [...tabs(54, best), ...tabs(46, viewers.slice(best.length))];
  const middle = [
    ...split(100 - belowShare, [...tabs(59, specsOf(['scene3d'])), ...split(41, side)]),
    ...tabs(belowShare, specsOf(below)),
  ];
  const middlePx = Math.max(CONSOLE_PX, widthPx - EXPLORER_PX - CONSOLE_PX);
  return {
    share: 1,
    children: [
      ...tabs(EXPLORER_PX, specsOf(left)),
      ...split(middlePx, middle),
      ...tabs(CONSOLE_PX, specsOf(right)),
    ],
  };
}
