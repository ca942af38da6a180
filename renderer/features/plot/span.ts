import { isForeign, type FileStatus } from '#shared/data/file-status.ts';

const DEFAULT_SPAN_NS = 15e9;
const MOST_UNPACKED_BYTES = 200e6;

export const WHOLE = 'whole';

/** How much time a plot shows. */
export type Span = number | typeof WHOLE;

/** A file is shown whole until the user chooses, and a live source by its last moments, as is a file that has to be unpacked for it. */
export function spanOf(chosen: unknown, file: FileStatus | undefined): Span {
  if (chosen === WHOLE || (typeof chosen === 'number' && chosen > 0)) return chosen;
  return file && !(isForeign(file) && file.totalBytes > MOST_UNPACKED_BYTES) ? WHOLE : DEFAULT_SPAN_NS;
}
