import { formatProblem } from '#shared/base/problem.ts';
import type { Entry } from '#shared/data/records.ts';

/** A world can commit one fault in every frame. */
const MAX_NOTICES = 20;

/** Prints each distinct thing that the studio noticed and the wire does not show. */
export function noticePrinter(): (entry: Entry) => void {
  const printed = new Set<string>();
  return (entry) => {
    if (entry.kind !== 'studio' || entry.event !== 'notice' || printed.size === MAX_NOTICES) return;
    const text = formatProblem(entry.problem);
    if (!printed.has(text)) console.error(text);
    printed.add(text);
    if (printed.size === MAX_NOTICES)
      console.error('Further notices are not printed. A recording holds them all.');
  };
}
