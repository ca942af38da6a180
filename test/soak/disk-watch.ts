import {
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { segmentName } from '#main/recording/segment-run.ts';
import { openFiles } from '../support/process-memory.ts';

const EARLIER = 'earlier';
const EARLIER_SEGMENTS = 100;
const DELETED = ' (deleted)';

const segmentsIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.mcap'))
    .map((name) => join(folder, name));

/** Fills the budget with an old recording, so that even a short run has to make room. */
export function fillLibrary(library, budgetBytes) {
  mkdirSync(join(library, EARLIER), { recursive: true });
  for (let number = 0; number < EARLIER_SEGMENTS; number++) {
    const path = join(library, EARLIER, segmentName(number));
    writeFileSync(path, '');
    truncateSync(path, Math.floor(budgetBytes / EARLIER_SEGMENTS));
    utimesSync(path, number, number);
  }
}

/**
 * Returns the space that the library takes now, with deleted files that the studio still has open. Each new
 * segment is also linked into `archive`, where it can be read after the budget has deleted it.
 */
export function measureLibrary(library, archive, studioPid) {
  try {
    const segments = segmentsIn(library);
    for (const path of segments) {
      const link = join(archive, relative(library, path));
      if (path.startsWith(join(library, EARLIER)) || existsSync(link)) continue;
      mkdirSync(dirname(link), { recursive: true });
      linkSync(path, link);
    }
    const sizes = new Map(segments.map((path) => [path, statSync(path).size]));
    for (const { path, bytes } of openFiles(studioPid))
      if (path.startsWith(library) && path.endsWith(`.mcap${DELETED}`))
        sizes.set(path.slice(0, -DELETED.length), bytes);
    // One that went in mid-count would be added to what was written in its place.
    for (const path of segments) statSync(path);
    return [...sizes.values()].reduce((sum, bytes) => sum + bytes, 0);
  } catch (error) {
    if (error.code !== 'ENOENT') throw error;
    // The budget deleted something in mid-count.
    return measureLibrary(library, archive, studioPid);
  }
}
