import { useMemo, useRef } from 'react';
import { TF_CHANNEL } from '#shared/codecs/transforms.ts';
import { query, useWatch } from '../../../sdk/query.ts';
import { useSession, useSourceInfo } from '../../../sdk/source.ts';
import type { Stage } from './stage.ts';
import { PlacedFrames } from '../frames/placed-frames.ts';
import { TransformHistory } from '../frames/transform-history.ts';

export function useTransformHistory(): TransformHistory {
  const { id } = useSourceInfo();
  return useMemo(
    () =>
      new TransformHistory((args, cursor) => query(id, 'frames', { channel: TF_CHANNEL, ...args }, cursor)),
    [id],
  );
}

/** Keeps the stage's frame tree at the cursor. A world that declares no tree gets `loneFrame` as its only one. */
export function useFrameTree(stage: Stage, fixedFrame: string | undefined, loneFrame: string): void {
  const session = useSession();
  const history = useTransformHistory();
  const shown = useRef('');
  const root = fixedFrame ?? session?.frameTree?.frames.find(({ parent }) => parent === null)?.id;
  const key = [session?.id, session?.frameTree, root, loneFrame];
  useWatch(key, { on: [TF_CHANNEL], intervalMs: 50 }, async (cursor, isCurrent) => {
    await history.moveTo(session, cursor);
    if (!isCurrent()) return;
    const edges = history.edgesAt();
    if (edges.size === 0) edges.set(loneFrame, { parent: null });
    const content = JSON.stringify([root, history.fault, ...edges]);
    if (content !== shown.current) {
      shown.current = content;
      const tree = new PlacedFrames(edges, root);
      stage.setTree(tree, [...(history.fault ? [`${TF_CHANNEL}: ${history.fault}`] : []), ...tree.faults]);
    }
    if (history.newest) stage.present(history.newest);
  });
}
