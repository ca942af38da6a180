import { use, useEffect, useState, type MouseEvent } from 'react';
import type { FrameView, QueryResult } from '#shared/api/queries.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { isFailure } from '#shared/model/action-view.ts';
import { markOf } from '#shared/screen/mark.ts';
import { SCREENSHOT, viewportOf, type Size } from '#shared/screen/profile.ts';
import { nameOfNode, nodeAt, type Point } from '#shared/screen/tree.ts';
import { PinnedCursorContext, TargetActionContext } from '../../sdk/panel.ts';
import { query, useWatch } from '../../sdk/query.ts';
import { ScreenInputContext, useScreenTree } from '../../sdk/screen.ts';
import { patchSource, useManifest, useSource, useSourceInfo } from '../../sdk/source.ts';
import type { Placement } from './paint-projected.ts';
import { ScreenMark } from './ScreenMark.tsx';
import { ScreenSurface } from './ScreenSurface.tsx';

export type ShownFrame = Pick<FrameView, 'timeNs' | 'ts_mono_ns'>;

function useMarks({ timeNs: frameNs, ts_mono_ns: stampNs }: ShownFrame) {
  const { id } = useSourceInfo();
  const [found, setFound] = useState<{ frameNs: number; marks: QueryResult<'screenMarks'> }>();
  useWatch(frameNs, { on: 'control', intervalMs: 40 }, async (cursor, isCurrent) => {
    const cursorNs = cursor === 'live' ? undefined : cursor;
    // An action comes after its screenshot, and so may come after the cursor.
    const marks = await query(id, 'screenMarks', { frameNs, stampNs, cursorNs }, 'live');
    if (isCurrent()) setFound({ frameNs, marks });
  });
  return found?.marks.map((each) => ({ ...each, isBasis: each.isBasis && found.frameNs === frameNs })) ?? [];
}

interface ScreenLayerProps {
  channel: Channel;
  frame: ShownFrame;
  picture: Size;
  placement: Placement;
}

/** What lies over a screenshot: the actions that rest on it, the tree's chosen element, and the surface for input. */
export function ScreenLayer({ channel, frame, picture, placement }: ScreenLayerProps) {
  const { id } = useSourceInfo();
  const manifest = useManifest();
  const input = use(ScreenInputContext);
  const requested = use(TargetActionContext);
  const pinned = use(PinnedCursorContext);
  const [pointer, setPointer] = useState<Point>();
  const chosen = useSource(({ hoveredNode, selectedNode }) => hoveredNode ?? selectedNode);
  const isInspecting = !input?.isArmed && pinned === undefined;
  const tree = useScreenTree(requested !== undefined || (isInspecting && (pointer ?? chosen) !== undefined));
  const marks = useMarks(frame);
  const viewport = viewportOf(channel, picture);
  const onShown = input?.onShown;
  useEffect(() => onShown?.(frame.ts_mono_ns), [onShown, frame]);

  const pointOf = ({ clientX, clientY, currentTarget }: MouseEvent): Point => {
    const { left, top, width, height } = currentTarget.getBoundingClientRect();
    const along = (share: number, size: number) => Math.max(0, Math.min(size - 1, Math.round(share * size)));
    return {
      x: along((clientX - left) / width, viewport.width),
      y: along((clientY - top) / height, viewport.height),
    };
  };
  const pointed = tree && pointer && nodeAt(tree, pointer);
  const node = isInspecting ? (pointed ?? tree?.nodes.find((each) => each.id === chosen)) : undefined;
  const drawing = { viewport, widthPx: placement.width };
  return (
    <div
      className="screen-layer"
      data-testid={SCREENSHOT}
      style={placement}
      // A row that was replaced under the pointer never says that the pointer has left it.
      onPointerEnter={() => chosen !== undefined && patchSource(id, { hoveredNode: undefined })}
      onPointerMove={(event) => isInspecting && setPointer(pointOf(event))}
      onPointerLeave={() => setPointer(undefined)}
      onPointerDown={(event) => {
        if (isInspecting && tree) patchSource(id, { selectedNode: nodeAt(tree, pointOf(event))?.id });
      }}
    >
      {node?.box && (
        <ScreenMark
          {...drawing}
          look="node"
          mark={{ label: nameOfNode(node), target: { name: '', box: node.box } }}
        />
      )}
      {requested ? (
        <ScreenMark
          {...drawing}
          mark={markOf(requested, manifest, tree)}
          look={pinned === 'live' ? 'later' : 'basis'}
        />
      ) : (
        marks.map(({ submittedNs, mark, state, isBasis }) => (
          <ScreenMark
            key={submittedNs}
            {...drawing}
            mark={mark}
            look={isBasis ? 'basis' : 'later'}
            isFault={isFailure(state)}
          />
        ))
      )}
      {input?.isArmed && (
        <ScreenSurface
          pointOf={pointOf}
          sendsMoves={input.sendsMoves}
          shownNs={frame.ts_mono_ns}
          send={input.send}
        />
      )}
    </div>
  );
}
