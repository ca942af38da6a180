import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { messageTypeOf } from '#shared/codecs/messages/message-type.ts';
import { hasKind, isPicture, roleOf } from '#shared/codecs/registry.ts';
import { viewersOf } from '../../sdk/registry.tsx';
import { split, tabs, type LayoutNode, type PanelSpec } from './layout.ts';
import { SIDEBAR_PX } from './sidebars.ts';

const [MAX_PICTURES, MAX_LOGS, MAX_VALUES] = [6, 2, 3];

const viewerSpec = (channel: Channel): PanelSpec => ({
  kind: viewersOf(channel).find(({ home }) => home === 'side')?.kind ?? '',
  params: { channel: channel.id },
});

/** For another program's file. A place that it has nothing for goes to what it has. */
export function topicsLayout(all: Channel[], widthPx: number): LayoutNode {
  const channels = all.filter(
    (channel) => messageTypeOf(channel.schema)?.messages !== 0 && hasKind(channel, 'values'),
  );
  const isSpatial = (channel: Channel) => viewersOf(channel).some(({ home }) => home === 'stage');
  const isLog = (channel: Channel) => hasKind(channel, 'log');
  const isShownElsewhere = (channel: Channel) =>
    isPicture(channel) ||
    isLog(channel) ||
    hasKind(channel, 'calibration') ||
    (isSpatial(channel) && roleOf(channel) !== 'pose');

  const pictures = channels
    .filter(isPicture)
    .sort((a, b) => Number(roleOf(b) === 'color') - Number(roleOf(a) === 'color'))
    .slice(0, MAX_PICTURES)
    .map(viewerSpec);
  const values = channels
    .filter((channel) => !isShownElsewhere(channel))
    .sort(
      (a, b) =>
        Number(roleOf(b) !== undefined) - Number(roleOf(a) !== undefined) ||
        (b.rate_hz ?? 0) - (a.rate_hz ?? 0),
    )
    .slice(0, MAX_VALUES)
    .map(viewerSpec);
  const space = channels.some(isSpatial) ? [{ kind: 'scene3d' }] : [];
  const hasNumbers = channels.some(
    (channel) => !isShownElsewhere(channel) && channel.schema.has_numbers !== false,
  );

  const [first, others] = [tabs(50, pictures.slice(0, 1)), tabs(50, pictures.slice(1))];
  const views =
    space.length > 0 ? [...tabs(56, space), ...split(44, [...first, ...others])] : [...first, ...others];
  const stage = views.length > 0 ? views : values.splice(0, 2).flatMap((spec) => tabs(50, [spec]));
  const below = [
    ...tabs(55, hasNumbers ? [{ kind: 'plot' }] : []),
    ...tabs(45, channels.filter(isLog).slice(0, MAX_LOGS).map(viewerSpec)),
  ];
  const isMainlyViews = views.length > 0;
  const middle = [...split(isMainlyViews ? 66 : 40, stage), ...split(isMainlyViews ? 34 : 60, below)];
  const children = [
    ...tabs(SIDEBAR_PX.left, [{ kind: 'explorer' }]),
    ...split(widthPx - SIDEBAR_PX.left - SIDEBAR_PX.right, middle),
    ...split(SIDEBAR_PX.right, [...tabs(60, values), ...tabs(40, [{ kind: 'source' }, { kind: 'markers' }])]),
  ];
  return { share: 1, children };
}
