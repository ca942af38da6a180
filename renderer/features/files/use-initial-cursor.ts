import { useEffect } from 'react';
import { goTo } from '../../sdk/cursor.ts';
import { loadWorld } from '../../sdk/moment.ts';
import { query } from '../../sdk/query.ts';
import { infoOf, patchSource, shownSessionOf, sourceState, useSourceInfo } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';

/** Opens a clip on its marker, and a file on its first failure, as soon as one is read, or else on its first frames. The user's own move wins. */
export function useInitialCursor(): void {
  const source = useSourceInfo();
  const { id, file } = source;
  const [phase, readBytes] = [file?.sessions?.isLoading ? 'reading' : file?.phase, file?.readBytes];
  const shown = shownSessionOf(source);
  useEffect(() => {
    const isSettled = () =>
      sourceState(id).hasInitialCursor === true ||
      sourceState(id).cursor !== 'live' ||
      shownSessionOf(infoOf(id)) !== shown;
    if (!phase || isSettled()) return;
    const place = async () => {
      const [extent, { session, manifestNs }] = await Promise.all([
        query(id, 'extent', { withFailure: true }, 'live'),
        query(id, 'moment', {}, 'live'),
      ]);
      // The panels are laid out as soon as there is a place, and need the manifest for that.
      if (manifestNs !== undefined && !sourceState(id).world) await loadWorld(id, manifestNs);
      const { marker, firstFailure, firstViewNs } = extent;
      const notable = marker ?? firstFailure;
      if (isSettled() || (!notable && phase === 'reading')) return;
      patchSource(id, { extent, hasInitialCursor: true });
      // A log whose session is still open may be growing, and is best followed at its end.
      const mayGrow = extent.time !== 'arrival' && session?.state !== 'closed';
      if (notable) goTo(id, notable);
      else if (!mayGrow) goTo(id, { timeNs: firstViewNs });
    };
    attempt(place());
  }, [id, phase, readBytes, shown]);
}
