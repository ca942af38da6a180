import { use, useEffect, useRef, useState } from 'react';
import type { Cursor } from '#shared/api/queries.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { textAt } from '#shared/base/json.ts';
import { messageOf } from '#shared/base/problem.ts';
import { readLens } from '#shared/codecs/kinds/lens.ts';
import { findPositions } from '#shared/codecs/positions.ts';
import { decoderOf, hasKind, isPicture } from '#shared/codecs/registry.ts';
import { TF_CHANNEL } from '#shared/codecs/transforms.ts';
import { PlacedFrames, rootOf } from '#shared/model/placed-frames.ts';
import { defaultFrame } from '../../sdk/draft.ts';
import { edgesAtCapture } from '../../sdk/frame-tree.ts';
import { useLaidOutChannels } from '../../sdk/frames.ts';
import { TargetActionContext } from '../../sdk/panel.ts';
import { query, useWatch } from '../../sdk/query.ts';
import { useSelectedAction } from '../../sdk/selected-action.ts';
import { useSession, useSource, useSourceInfo } from '../../sdk/source.ts';
import { Note } from '../../ui/messages.tsx';
import { paintProjected, type Placement, type Projected } from './paint-projected.ts';

const INTERVAL_MS = 100;
const MAX_CLOUDS = 4;

/** What is seen from the camera at its picture's capture, and what could not be placed. */
function useSurroundings(camera: Channel) {
  const { id } = useSourceInfo();
  const session = useSession();
  const channels = useLaidOutChannels()
    .filter((channel) => hasKind(channel, 'cloud') && !isPicture(channel))
    .slice(0, MAX_CLOUDS);
  const [found, setFound] = useState<{ seen?: Omit<Projected, 'targets'>; faults: string[] }>();

  const look = async (cursor: Cursor) => {
    const frame = textAt(camera.schema, 'frame');
    if (!frame) throw new Error('It names no frame. Choose one under Layers in the 3D view.');
    const lens = readLens(camera.schema);
    const picture = await query(id, 'frame', { channel: camera.id }, cursor);
    if (typeof picture !== 'object') return undefined;
    const edges = await edgesAtCapture({ id, session, cursor }, picture);
    const root = rootOf(edges, frame);
    if (!edges.has(root)) edges.set(root, { parent: null });
    const upright = new PlacedFrames(edges, root);
    const cameraFromRoot = upright.stageFrom.get(frame)?.clone().invert();
    if (!cameraFromRoot) throw new Error(upright.explain(frame));

    const faults: string[] = [];
    const placeCloud = async (channel: Channel) => {
      const view = await query(id, 'frame', { channel: channel.id }, cursor);
      if (typeof view !== 'object' || view.isDelta) return [];
      const cloud = decoderOf(channel, 'cloud')(view.frame.payload);
      const own = cloud.frame ?? textAt(channel.schema, 'frame');
      if (!own) throw new Error('It names no frame.');
      const atCapture = await edgesAtCapture({ id, session, cursor }, view, cloud.stampNs);
      if (!atCapture.has(root)) atCapture.set(root, { parent: null });
      const then = new PlacedFrames(atCapture, root, cameraFromRoot);
      const cameraFromFrame = then.stageFrom.get(own);
      if (!cameraFromFrame) throw new Error(then.explain(own));
      return [{ ...cloud, cameraFromFrame }];
    };
    const clouds = await Promise.all(
      channels.map((channel) =>
        placeCloud(channel).catch(
          (error: unknown) => (faults.push(`${channel.id}: ${messageOf(error)}`), []),
        ),
      ),
    );
    return {
      seen: { lens, tree: new PlacedFrames(edges, root, cameraFromRoot), clouds: clouds.flat() },
      faults,
    };
  };
  const on = [camera.id, TF_CHANNEL, ...channels.map((channel) => channel.id)];
  useWatch([camera, channels, session?.id], { on, intervalMs: INTERVAL_MS }, async (cursor, isCurrent) => {
    const next = await look(cursor).catch((error: unknown) => ({
      faults: [`${camera.id}: ${messageOf(error)}`],
    }));
    if (isCurrent()) setFound(next);
  });
  return found;
}

/** The places that an action names: the one that awaits approval here, else the selected one. */
function useTargets(): Projected['targets'] {
  const selected = useSelectedAction()?.submit;
  const action = use(TargetActionContext) ?? selected;
  const usual = useSource((state) => defaultFrame(state, action?.embodiment_id));
  return findPositions(action?.params)
    .positions.filter(({ isPlace }) => isPlace)
    .map((position) => ({ ...position, frame: position.frame ?? usual, name: action?.type ?? '' }));
}

interface ProjectionProps {
  channel: Channel;
  box: { width: number; height: number };
  placement: Placement;
}

/** Clouds, frames and the target over a picture. Where they miss what it shows, a calibration is wrong. */
export default function Projection({ channel, box, placement }: ProjectionProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { seen, faults = [] } = useSurroundings(channel) ?? {};
  const targets = useTargets();
  const [width, height] = [box.width, box.height].map((size) => Math.round(size * devicePixelRatio));
  useEffect(() => {
    const context = canvas.current?.getContext('2d');
    if (!context) return;
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `11px ${getComputedStyle(context.canvas).fontFamily}`;
    if (seen) paintProjected(context, { ...seen, targets }, placement);
  });
  return (
    <div className="image-projection">
      <canvas ref={canvas} width={width} height={height} />
      {faults.length > 0 && (
        <Note tone="warn">
          {faults.map((fault) => (
            <p key={fault}>{fault}</p>
          ))}
        </Note>
      )}
    </div>
  );
}
