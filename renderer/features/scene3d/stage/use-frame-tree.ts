import { useRef } from 'react';
import { TF_CHANNEL } from '#shared/codecs/transforms.ts';
import { query, useWatch } from '../../../sdk/query.ts';
import { useSession, useSourceInfo } from '../../../sdk/source.ts';
import { edgesOf, largestRoot } from '#shared/model/placed-frames.ts';
import type { Stage } from './stage.ts';

/**
 * Keeps the stage's frame tree at the cursor. A world that declares no tree gets `loneFrame` as its only one.
 * `namedFrames` are those of a file's data, which may lie apart from its transforms.
 */
export function useFrameTree(
  stage: Stage,
  fixedFrame: string | undefined,
  loneFrame: string,
  namedFrames: string[],
): void {
  const session = useSession();
  const { id } = useSourceInfo();
  const shown = useRef('');
  const root = fixedFrame ?? session?.frameTree?.frames.find(({ parent }) => parent === null)?.id;
  const key = [session?.id, session?.frameTree, root, loneFrame, namedFrames];
  useWatch(key, { on: [TF_CHANNEL], intervalMs: 50 }, async (cursor, isCurrent) => {
    const { transforms, newest, fault, isComplete } = await query(id, 'transforms', {}, cursor);
    if (!isCurrent()) return false;
    const edges = edgesOf(session?.frameTree, transforms);
    const parents = new Set(transforms.map(({ parent }) => parent));
    const apart = namedFrames.filter((frame) => !edges.has(frame) && !parents.has(frame));
    if (edges.size + apart.length === 0) apart.push(loneFrame);
    const fixed = root ?? (session ? undefined : largestRoot(edges));
    for (const frame of apart) edges.set(frame, { parent: null });
    const content = JSON.stringify([root, fault, ...edges]);
    if (content !== shown.current) {
      shown.current = content;
      stage.setTree(edges, fixed, fault);
    }
    if (newest) stage.present(newest);
    return !isComplete;
  });
}
