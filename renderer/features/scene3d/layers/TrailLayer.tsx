import { useRef } from 'react';
import { Vector3 } from 'three';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { formatDuration } from '#shared/base/format.ts';
import { TF_CHANNEL } from '#shared/codecs/transforms.ts';
import { query, useWatch } from '../../../sdk/query.ts';
import { useSourceInfo } from '../../../sdk/source.ts';
import { seriesToken } from '../../../ui/colors.ts';
import { Select } from '../../../ui/inputs.tsx';
import { frameKey, frameNamedBy, type LayerKind, type LayerMenuProps } from '../stage/layer-kind.ts';
import { TRAIL_SPANS_S } from '../stage/settings.ts';
import { isSameNumbers } from '../stage/same-numbers.ts';
import { ball, plumbLine } from '../stage/shapes.ts';
import { BACKGROUND_TOKEN, themeColor, type Sketch } from '../stage/sketch.ts';
import { MAX_TRAILS, MAX_TRAILS_PER_CHANNEL, trailRow, type TrailField } from '../stage/trail-fields.ts';
import { useSketch, useStage, useStageFact } from '../stage/use-stage.ts';

/** How far the oldest end has faded into the background. */
const TAIL_FADE = 0.75;

/** Leaves out each point that repeats the one before, as all do while a thing stands still. */
const withoutRests = (packed: Float64Array) =>
  packed.filter((_, at) => {
    const start = at - (at % 3);
    return [0, 1, 2].some((axis) => packed[start + axis] !== packed[start + axis - 3]);
  });

/** The points are in the fixed frame already. */
function paintTrail(sketch: Sketch, packed: Float64Array, field: TrailField, colorIndex: number): void {
  if (!sketch.place(field.frame) || packed.length === 0) return;
  const [color, background] = [themeColor(seriesToken(colorIndex)), themeColor(BACKGROUND_TOKEN)];
  const pointAt = (at: number) =>
    new Vector3().fromArray(packed, at).applyMatrix4(sketch.read('stageFromFixed'));
  let head = pointAt(0);
  sketch.bounds.expandByPoint(head);
  for (let at = 3; at < packed.length; at += 3) {
    const next = pointAt(at);
    sketch.line('bold', head, next, color.clone().lerp(background, TAIL_FADE * (1 - at / packed.length)));
    sketch.bounds.expandByPoint((head = next));
  }
  // Beside entities or a pose's arrow, which show the body itself, the head needs neither bulk nor a name.
  const isAlone = sketch.read('graphs').size === 0 && field.path !== '';
  ball(sketch, head, sketch.markerM * (isAlone ? 1.4 : 0.4), color);
  plumbLine(sketch, head, color);
  const at = head.clone().setZ(head.z + sketch.markerM);
  if (isAlone)
    sketch.label({ id: `trail/${field.title}`, text: field.title, at, radiusM: sketch.markerM, rank: 'key' });
}

interface TrailProps {
  channel: Channel;
  field: TrailField;
  colorIndex: number;
  spanS: number;
}

function TrailLayer({ channel, field, colorIndex, spanS }: TrailProps) {
  const { id } = useSourceInfo();
  const stage = useStage();
  const { object, paint } = useSketch(field.title, channel);
  const held = useRef<{ key?: string; points?: Float64Array }>({});
  const placed = { ...field, frame: field.frame ?? frameNamedBy(channel.schema) };
  const fixedFrame = useStageFact((facts) => facts.fixedFrame);
  const args = {
    channel: channel.id,
    path: field.path,
    spanNs: spanS * 1e9,
    frame: frameNamedBy(channel.schema),
    fixedFrame,
  };
  const key = JSON.stringify([placed, colorIndex, args]);
  const moves = placed.frame !== undefined && placed.frame !== fixedFrame;

  useWatch(
    key,
    { on: moves ? [channel.id, TF_CHANNEL] : [channel.id], intervalMs: 80 },
    async (cursor, isCurrent) => {
      // The frame is asked for first, so that what is cited as seen is never newer than the trail.
      const [view, packed] = await Promise.all([
        query(id, 'frame', { channel: channel.id }, cursor),
        query(id, 'trail', args, cursor),
      ]);
      if (!isCurrent()) return;
      const points = withoutRests(packed);
      const drawnKey = view && key;
      if (held.current.key !== drawnKey || !isSameNumbers(held.current.points, points)) {
        held.current = { key: drawnKey, points };
        paint(view && ((sketch) => paintTrail(sketch, points, placed, colorIndex)));
      }
      const isPlaced = stage.sceneContext.tree.stageFrom.has(placed.frame ?? stage.sceneContext.fixedFrame);
      if (typeof view === 'object' && points.length > 0 && isPlaced) stage.present(view);
    },
  );
  return <primitive object={object} />;
}

function TrailOptions({ layers, settings, setParams }: LayerMenuProps) {
  const channels = layers.filter(({ kind }) => kind === trails).map(({ channel }) => channel);
  const isFull = (channel: unknown) =>
    channels.filter((each) => each === channel).length >= MAX_TRAILS_PER_CHANNEL;
  return (
    <>
      {(channels.length >= MAX_TRAILS || channels.some(isFull)) && (
        <small className="muted">
          At most {MAX_TRAILS_PER_CHANNEL} positions of a channel are listed, and {MAX_TRAILS} in all.
        </small>
      )}
      <Select
        label="Trail length"
        value={String(settings.trailS)}
        options={TRAIL_SPANS_S.map((span) => ({
          value: String(span),
          label: `Last ${formatDuration(span * 1e9)}`,
        }))}
        onChange={(span) => setParams({ trailS: Number(span) })}
      />
    </>
  );
}

export const trails: LayerKind = {
  group: 'Trails',
  list: (world) =>
    world.trails.map((field, index) => {
      const channel = world.channels.find(({ id }) => id === field.channel);
      // The first series colour is the accent, which marks the selection and running actions.
      const colorIndex = index + 1;
      return {
        ...trailRow(field),
        channel,
        drawsFrames: true,
        layoutKeys: (frames) => (field.frame === undefined ? [frameKey(frames)] : []),
        colorToken: seriesToken(colorIndex),
        render: ({ trailS }) =>
          channel && <TrailLayer channel={channel} field={field} colorIndex={colorIndex} spanS={trailS} />,
      };
    }),
  Options: TrailOptions,
};
