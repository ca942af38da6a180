import { join } from 'node:path';
import { IndexCache, type IndexOptions } from '../../recording/index-cache.ts';
import { scratchOf } from '../../system/scratch.ts';

/** Where the reading of a file keeps things in the studio's home. */
export const placesIn = (home: string, indexes: IndexOptions | undefined) => ({
  scratchFolder: scratchOf(home),
  indexes: indexes && new IndexCache(join(home, 'indexes'), indexes),
});
