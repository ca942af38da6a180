import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { isPicture } from '#shared/codecs/registry.ts';
import { specsOf, split, tabs, type Layout, type LayoutNode, type PanelSpec } from './layout.ts';
import { panelKinds, viewersOf } from '../../sdk/registry.tsx';
import { SIDEBAR_PX } from './sidebars.ts';
import type { WorkspacePlan } from './workspaces.ts';

const MAX_VIEWERS = 7;
/** As many tabs as fit beside the 3D view in a small window. */
const TABS_WITH_PICTURES = 3;
/** Default layouts are drawn up for this width, with shares in pixels. */
const WIDTH_PX = 1280;
const SCENE = { kind: 'scene3d' };

/** The channels' viewers as one or two groups of tabs, of which the first has the most telling kind. */
function viewerGroups(channels: Channel[]): { groups: [PanelSpec[], PanelSpec[]]; hasPictures: boolean } {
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
  // A picture has the whole height.
  return channels.some((channel) => isPicture(channel) && channel.id === best[0]?.params.channel)
    ? { groups: [viewers.slice(0, Math.max(best.length, TABS_WITH_PICTURES)), []], hasPictures: true }
    : { groups: [best, viewers.slice(best.length)], hasPictures: false };
}

/** The viewers stand beside the 3D view, or take its room if it has nothing to draw. */
function stageOf(channels: Channel[], isSceneEmpty: boolean): LayoutNode[] {
  const { groups, hasPictures } = viewerGroups(channels);
  const [first, others] = groups;
  if (isSceneEmpty) return first.length > 0 ? [...tabs(54, [...first, SCENE]), ...tabs(46, others)] : [];
  const sideShare = hasPictures ? 50 : 41;
  return [...tabs(100 - sideShare, [SCENE]), ...split(sideShare, [...tabs(54, first), ...tabs(46, others)])];
}

/** A workspace for a world that has never been seen. Of each group's tabs, the first that is not empty is in front. */
export function defaultLayout(
  plan: WorkspacePlan,
  channels: Channel[],
  isEmpty: (kind: string) => boolean,
): Layout {
  if ('layOut' in plan) return { root: plan.layOut(channels, WIDTH_PX), widthPx: WIDTH_PX };
  const { left, below, belowShare, right } = plan;
  const panels = (share: number, kinds: string[]) =>
    tabs(
      share,
      specsOf(kinds),
      kinds.findIndex((kind) => !isEmpty(kind)),
    );
  const stage = stageOf(channels, isEmpty(SCENE.kind));
  const rightPx = right.length > 0 ? SIDEBAR_PX.right : 0;
  const children = [
    ...panels(SIDEBAR_PX.left, left),
    ...split(WIDTH_PX - SIDEBAR_PX.left - rightPx, [
      ...split(100 - belowShare, stage),
      ...panels(belowShare, stage.length > 0 ? below : [...below, SCENE.kind]),
    ]),
    ...panels(rightPx, right),
  ];
  return { root: { share: 1, children }, widthPx: WIDTH_PX };
}
