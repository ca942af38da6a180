import { LIMITS } from '#shared/base/limits.ts';
import type { Watch } from '#shared/data/watch.ts';
import { useSource } from '../../sdk/source.ts';

const NONE: Watch[] = [];

/** The watches of the source's world. One that has sent no manifest has nowhere to keep any. */
export function useWatches(): { watches: Watch[]; hasRoom: boolean } {
  const watches = useSource(({ preferences }) => preferences?.watches ?? NONE);
  const hasWorld = useSource(({ world }) => world !== undefined);
  return { watches, hasRoom: hasWorld && watches.length < LIMITS.watches };
}
