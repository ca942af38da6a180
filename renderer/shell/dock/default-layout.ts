import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { isPicture, roleOf } from '#shared/codecs/registry.ts';
import { specsOf, split, tabs, type Layout } from './layout.ts';
import { panelKinds, viewersOf } from '../../sdk/registry.tsx';
import { SIDEBAR_PX } from './sidebars.ts';
import type { WorkspacePlan } from './workspaces.ts';

const MAX_VIEWERS = 7;
/** As many tabs as fit beside the 3D view in a small window. */
const TABS_WITH_PICTURES = 3;
/** Default layouts are drawn up for this width, with shares in pixels. */
const WIDTH_PX = 1280;

/** A workspace for a world that has never been seen: viewers beside the 3D view, where a picture has the whole height. */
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
  const hasPictures = channels.some(
    (channel) => isPicture(channel) && channel.id === best[0]?.params.channel,
  );
  const pictures = viewers.slice(0, Math.max(best.length, TABS_WITH_PICTURES));
  const side = hasPictures
    ? tabs(100, pictures)
    : [...tabs(54, best), ...tabs(46, viewers.slice(best.length))];
  const sideShare = hasPictures ? 50 : 41;
  const scene = specsOf(['scene3d']);
  // Cameras alone leave the 3D view and the plot empty, so those go behind other tabs.
  const hasOnlyCameras =
    hasPictures && channels.every((channel) => isPicture(channel) && roleOf(channel) !== 'depth');
  const middle = hasOnlyCameras
    ? [
        ...tabs(100 - belowShare, [...pictures, ...scene]),
        ...tabs(belowShare, specsOf(below.toSorted((a, b) => Number(a === 'plot') - Number(b === 'plot')))),
      ]
    : [
        ...split(100 - belowShare, [...tabs(100 - sideShare, scene), ...split(sideShare, side)]),
        ...tabs(belowShare, specsOf(below)),
      ];
  const children = [
    ...tabs(SIDEBAR_PX.left, specsOf(left)),
    ...split(WIDTH_PX - SIDEBAR_PX.left - SIDEBAR_PX.right, middle),
    ...tabs(SIDEBAR_PX.right, specsOf(right)),
  ];
  return { root: { share: 1, children }, widthPx: WIDTH_PX };
}
