import { useThree } from '@react-three/fiber';
import { use, useEffect, useRef } from 'react';
import { useShallow } from 'zustand/react/shallow';
import type { FrameView } from '#shared/api/queries.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { formatCount } from '#shared/base/format.ts';
import { messageOf } from '#shared/base/problem.ts';
import type { PointCloud } from '#shared/codecs/kinds/cloud.ts';
import { decoderOf, hasKind, isPicture, layoutKeysOf } from '#shared/codecs/registry.ts';
import { edgesAtCapture } from '../../../../sdk/frame-tree.ts';
import { useFrameWatch } from '../../../../sdk/frames.ts';
import { PinnedCursorContext } from '../../../../sdk/panel.ts';
import { sourceState, useSession, useSourceInfo } from '../../../../sdk/source.ts';
import { useColorScheme } from '../../../../ui/colors.ts';
import { DELTA_REASON } from '../../../../ui/FrameBytes.tsx';
import { Segmented, Select } from '../../../../ui/inputs.tsx';
import { PlacedFrames } from '#shared/model/placed-frames.ts';
import {
  cameraKeys,
  frameKey,
  frameNamedBy,
  type LayerKind,
  type LayerMenuProps,
} from '../../stage/layer-kind.ts';
import { POINT_SIZES_PX, type ViewSettings } from '../../stage/settings.ts';

import type { Range, StageFacts } from '../../stage/stage.ts';
import { useLayer, useStage, useStageFact, useStaleAgeNs } from '../../stage/use-stage.ts';
import { intensityRange, steadyRange } from './cloud-stats.ts';
import { Cloud, type CloudStats } from './cloud.ts';

/** A depth image is far denser than a scan, and at the same size and strength would cover all behind it. */
const DEPTH_SHARE = 0.55;
const STALE_OPACITY = 0.35;
/** That is 50,000 points. */
const LARGE_CLOUD_BYTES = 600_000;
const CROWDING_CLOUDS = 3;

/** All clouds share one range, so that a colour means the same in each. */
export const sharedRange = ({ colorRanges }: StageFacts) => unionOf(colorRanges);

export const sharedIntensities = ({ intensityRanges }: StageFacts) => unionOf(intensityRanges);

function unionOf(ranges: StageFacts['colorRanges']): Range | undefined {
  const ends = Object.values(ranges).flatMap((range) => range ?? []);
  return ends.length > 0 ? [Math.min(...ends), Math.max(...ends)] : undefined;
}

/** A point cloud, or a depth image projected back into space. */
function CloudLayer({ channel, settings }: { channel: Channel; settings: ViewSettings }) {
  const { id } = useSourceInfo();
  const pinned = use(PinnedCursorContext);
  const stage = useStage();
  const session = useSession();
  const cloud = useLayer(() => new Cloud(channel.id));
  const fixedFrame = useStageFact((facts) => facts.fixedFrame);
  const largeClouds = useRef(0);
  const measure = settings.colorBy === 'distance' ? 'distance' : 'height';
  const ownShade = useStageFact(({ ownShades }) => ownShades[channel.id]);
  const colorBy = (settings.colorBy === 'own' && ownShade) || measure;
  const isDepth = isPicture(channel);

  const decode = (view: FrameView | undefined): { points?: PointCloud; fault?: string } => {
    try {
      if (view?.isDelta) return { fault: DELTA_REASON };
      return { points: view && decoderOf(channel, 'cloud')(view.frame.payload) };
    } catch (error) {
      return { fault: messageOf(error) };
    }
  };
  const show = async (view: FrameView | undefined) => {
    const { points, fault } = decode(view);
    const shade = points?.colors ? 'color' : points?.intensities && 'intensity';
    const shownShade = settings.colorBy === 'own' ? shade : undefined;
    const report = (stats: CloudStats | undefined) => {
      const { pointCounts, colorRanges, ownShades, intensityRanges } = stage.facts.getState();
      const range = stats && !shownShade ? steadyRange(stats[measure], colorRanges[channel.id]) : undefined;
      const intensities = stats && shownShade === 'intensity' ? points?.intensities : undefined;
      stage.report({
        pointCounts: { ...pointCounts, [channel.id]: stats?.count },
        colorRanges: { ...colorRanges, [channel.id]: range },
        ownShades: { ...ownShades, [channel.id]: stats && shade },
        intensityRanges: {
          ...intensityRanges,
          [channel.id]: intensities && steadyRange(intensityRange(intensities), intensityRanges[channel.id]),
        },
      });
      if (stats && view) stage.present(view);
    };
    const cursor = pinned ?? sourceState(id).cursor;
    const edges = view && (await edgesAtCapture({ id, session, cursor }, view, points?.stampNs));
    const tree = edges && new PlacedFrames(edges, fixedFrame);
    cloud.show(
      points && tree && { ...points, tree, frame: points.frame ?? frameNamedBy(channel.schema) },
      fault,
      report,
    );
    if ((view?.frame.payload.length ?? 0) < LARGE_CLOUD_BYTES) {
      stage.redraw();
      return;
    }
    if (!isDepth && ++largeClouds.current === CROWDING_CLOUDS) stage.report({ isCrowded: true });
    // Fetching clouds that will never be drawn would take the time that drawing needs.
    await stage.drawn();
  };
  const isCrowded = useStageFact((facts) => facts.isCrowded);
  useFrameWatch(channel.id, isCrowded ? 0 : 50, show, [
    channel.schema,
    session?.id,
    fixedFrame,
    settings.colorBy,
  ]);

  const range = useStageFact(useShallow(colorBy === 'intensity' ? sharedIntensities : sharedRange));
  const isStale = useStaleAgeNs(channel) !== undefined;
  const opacity = (isDepth ? DEPTH_SHARE : 1) * (isStale ? STALE_OPACITY : 1);
  const scheme = useColorScheme();
  const pointPx = useThree(({ viewport }) => viewport.dpr) * settings.pointPx * (isDepth ? DEPTH_SHARE : 1);
  useEffect(() => {
    cloud.object.material.setLook({ colorBy, range: range ?? [0, 1], pointPx, opacity, scheme });
    stage.redraw();
  }, [stage, cloud, colorBy, range, pointPx, opacity, scheme]);
  return <primitive object={cloud.object} />;
}

function PointCount({ channelId }: { channelId: string }) {
  const points = useStageFact(({ pointCounts }) => pointCounts[channelId]);
  return (
    points !== undefined && <small className="muted scene-layer-count">{formatCount(points, 'point')}</small>
  );
}

function CloudOptions({ settings, setParams }: LayerMenuProps) {
  const hasOwn = useStageFact(({ ownShades }) => Object.values(ownShades).some(Boolean));
  return (
    <div className="row">
      <Segmented
        label="Colour points by"
        value={settings.colorBy === 'own' && !hasOwn ? 'height' : settings.colorBy}
        options={[
          ...(hasOwn ? [{ value: 'own' as const, label: 'Own' }] : []),
          { value: 'height', label: 'Height' },
          { value: 'distance', label: 'Distance' },
        ]}
        onChange={(colorBy) => setParams({ colorBy })}
      />
      <Select
        className="grow"
        label="Point size"
        value={String(settings.pointPx)}
        options={POINT_SIZES_PX.map((size) => ({ value: String(size), label: `${size} px` }))}
        onChange={(size) => setParams({ pointPx: Number(size) })}
      />
    </div>
  );
}

export const clouds: LayerKind = {
  group: 'Points',
  list: ({ channels }) =>
    channels
      .filter((channel) => hasKind(channel, 'cloud') && channel.schema.messages !== 0)
      .map((channel) => ({
        key: `cloud:${channel.id}`,
        title: channel.id,
        isOnByDefault: true,
        channel,
        drawsFrames: true,
        isHeavy: true,
        layoutKeys: isPicture(channel)
          ? cameraKeys
          : (frames) => [frameKey(frames), ...layoutKeysOf(channel, 'cloud')],
        detail: <PointCount channelId={channel.id} />,
        render: (settings) => <CloudLayer channel={channel} settings={settings} />,
      })),
  Options: CloudOptions,
};
