import type { Channel } from '#shared/awp/schemas/manifest.ts';
import type { PanelKind } from '../../state/panel.ts';
import type { LayoutNode, PanelSpec } from './layout.ts';
import { panelKind, PANELS, viewersOf } from './panel-registry.ts';

const MAX_VIEWERS = 7;
const EXPLORER_PX = 256;
const CONSOLE_PX = 344;

const tabs = (share: number, specs: PanelSpec[]): LayoutNode[] =>
  specs.length > 0 ? [{ share, tabs: specs, active: 0 }] : [];
const split = (share: number, children: LayoutNode[]): LayoutNode[] =>
  children.length > 0 ? [{ share, children }] : [];

const atHome = (home: PanelKind['home']): PanelSpec[] =>
  Object.entries(PANELS).flatMap(([kind, panel]) => (panel.home === home ? [{ kind }] : []));

/** The Inspect workspace for a world that has never been seen: its best channel is shown large, the rest in tabs. */
export function defaultLayout(channels: Channel[], widthPx: number): LayoutNode {
  const order = Object.keys(PANELS);
  const [first, ...others] = channels
    .flatMap((channel) =>
      viewersOf(channel)
        .slice(0, 1)
        .map((kind) => ({ kind, params: { channel: channel.id } })),
    )
    // What the 3D view draws needs no tab of its own.
    .filter(({ kind, params }) => panelKind(kind)?.home === 'side' && !params.channel.startsWith('awp.'))
    .sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind))
    .slice(0, MAX_VIEWERS);

  const middle = [
    ...split(58, [...tabs(56, atHome('stage')), ...tabs(44, first ? [first] : [])]),
    ...split(42, [...tabs(56, atHome('below')), ...tabs(44, others)]),
  ];
  const middlePx = Math.max(CONSOLE_PX, widthPx - EXPLORER_PX - CONSOLE_PX);
  return {
    share: 1,
    children: [
      ...tabs(EXPLORER_PX, atHome('left')),
      ...split(middlePx, middle),
      ...tabs(CONSOLE_PX, atHome('right')),
    ],
  };
}
