import { useRef } from 'react';
import { TF_CHANNEL } from '#shared/codecs/transforms.ts';
import { query, useWatch } from '../../../sdk/query.ts';
import { useSession, useSourceInfo } from '../../../sdk/source.ts';
import { edgesOf, PlacedFrames } from '../frames/placed-frames.ts';
import type { Stage } from './stage.ts';

/** Keeps the stage's frame tree at the cursor. A world that declares no tree gets `loneFrame` as its only one. */
export function useFrameTree(stage: Stage, fixedFrame: string | undefined, loneFrame: string): void {
  const session = useSession();
  const { id } = useSourceInfo();
  const shown = useRef('');
  const root = fixedFrame ?? session?.frameTree?.frames.find(({ parent }) => parent === null)?.id;
  const key = [session?.id, session?.frameTree, root, loneFrame];
  useWatch(key, { on: [TF_CHANNEL], intervalMs: 50 }, async (cursor, isCurrent) => {
    const { transforms, newest, fault } = await query(id, 'transforms', {}, cursor);
    if (!isCurrent()) return;
    const edges = edgesOf(session?.frameTree, transforms);
    if (edges.size === 0) edges.set(loneFrame, { parent: null });
    const content = JSON.stringify([root, fault, ...edges]);
    if (content !== shown.current) {
      shown.current = content;
      const tree = new PlacedFrames(edges, root);
      stage.setTree(tree, [...(fault ? [`${TF_CHANNEL}: ${fault}`] : []), ...tree.faults]);
    }
    if (newest) stage.present(newest);
  });
}
