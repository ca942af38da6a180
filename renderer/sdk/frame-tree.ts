import type { SourceId } from '#shared/api/engine.ts';
import type { Cursor, FrameView } from '#shared/api/queries.ts';
import type { FrameTree } from '#shared/awp/schemas/session.ts';
import { edgesOf } from '#shared/model/placed-frames.ts';
import { query } from './query.ts';

/** A live capture waits this long for a transform that is not older than itself. */
const TRANSFORM_WAIT_MS = 40;

/** The frame tree as it was when a frame was captured. Only a session's clock tells whether a transform is due. */
export async function edgesAtCapture(
  { id, session, cursor }: { id: SourceId; session?: { frameTree?: FrameTree }; cursor: Cursor },
  { timeNs, ts_mono_ns }: FrameView,
  stampNs?: number,
) {
  const ask = () => query(id, 'transforms', { capture: { timeNs, ts_mono_ns, stampNs } }, cursor);
  let answer = await ask();
  if (cursor === 'live' && session && answer.newest && answer.newest.ts_mono_ns < ts_mono_ns) {
    await new Promise((resolve) => setTimeout(resolve, TRANSFORM_WAIT_MS));
    answer = await ask();
  }
  return edgesOf(session?.frameTree, answer.transforms);
}
