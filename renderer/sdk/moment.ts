import type { SourceId } from '#shared/api/engine.ts';
import { worldKey } from '#shared/api/preferences.ts';
import { engine } from './engine.ts';
import { query, useWatch } from './query.ts';
import { patchSource, sourceState, useSourceInfo } from './source.ts';

const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

/** A manifest that reads the same keeps its identity. */
export async function loadWorld(id: SourceId, manifestNs: number): Promise<void> {
  const known = sourceState(id).world?.manifest;
  const world = await query(id, 'manifest', {}, manifestNs);
  if (world && known && isSame(world.manifest, known)) world.manifest = known;
  patchSource(id, { world, preferences: world && (await engine.preferences(worldKey(world.manifest))) });
}

/** Keeps a source's moment, manifest and preferences in step with its cursor. */
export function useMomentSync(): void {
  const { id } = useSourceInfo();
  useWatch('moment', { on: 'anything' }, async (cursor) => {
    const moment = await query(id, 'moment', {}, cursor);
    const before = sourceState(id);
    if (isSame(moment.session, before.moment?.session)) moment.session = before.moment?.session;
    // Before the first manifest arrived there is nothing to lay panels out from, so that one stands, or after a reload the newest.
    if (moment.manifestNs !== undefined && moment.manifestNs !== before.moment?.manifestNs)
      await loadWorld(id, moment.manifestNs);
    else if (!before.world && cursor !== 'live') {
      const { manifestNs } = await query(id, 'moment', {}, 'live');
      if (manifestNs !== undefined) await loadWorld(id, manifestNs);
    }
    patchSource(id, { moment });
  });
}
