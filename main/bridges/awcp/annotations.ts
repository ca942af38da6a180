// Reads the one file of a result that the studio takes. Nothing of a result is ever written to disk.
import { hash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import Type, { type Static } from 'typebox';
import { fromBufferPromise, type Entry } from 'yauzl';
import type { ReviewAnswer } from '#shared/api/review.ts';
import { violations } from '#shared/awp/validation.ts';
import { clamp } from '#shared/base/clamp.ts';
import { formatBytes, formatCount } from '#shared/base/format.ts';
import { parseJson, valueAt } from '#shared/base/json.ts';
import { inFigures, LIMITS, MIB } from '#shared/base/limits.ts';
import { declined, messageOf, ProblemError, type Problem } from '#shared/base/problem.ts';
import { type Marker, MAX_NOTE_CHARACTERS } from '#shared/data/marker.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import { ANNOTATIONS_FILE } from './excerpt-guide.ts';

const VERSION = 1;
/** A reviewer may round a time at either end of the range. */
const ROUNDING_NS = 0.5e9;

const Annotations = Type.Object({
  version: Type.Optional(Type.Literal(VERSION)),
  annotations: Type.Array(
    Type.Object({
      time_s: Type.Number(),
      note: Type.String({ minLength: 1, maxLength: MAX_NOTE_CHARACTERS }),
    }),
    { maxItems: LIMITS.annotations },
  ),
});

const refused = (cause: Pick<Problem, 'detail' | 'violations'>) =>
  declined('The executor’s result was refused', { ...cause, advice: 'Nothing was taken from it.' });

function requireSmall({ fileName, uncompressedSize }: Entry, limit: number): void {
  if (uncompressedSize > limit)
    throw new Error(`${fileName} is ${formatBytes(uncompressedSize)}, and may be at most ${limit / MIB} MiB`);
}

/** yauzl refuses a path that is absolute or has a `..`, and stops at an entry that outgrows its stated size. */
async function extract(archive: Buffer): Promise<Buffer | undefined> {
  const zip = await fromBufferPromise(archive);
  if (zip.entryCount > LIMITS.resultEntries)
    throw new Error(`it has more than ${inFigures(LIMITS.resultEntries)} entries`);
  let found: Entry | undefined;
  for await (const entry of zip.eachEntry()) {
    requireSmall(entry, LIMITS.resultEntryBytes);
    if (entry.fileName.replace(/^\.\//, '') !== ANNOTATIONS_FILE) continue;
    if (found) throw new Error(`it holds ${ANNOTATIONS_FILE} twice`);
    requireSmall((found = entry), LIMITS.annotationsBytes);
  }
  return found && buffer(await zip.openReadStreamPromise(found));
}

function parse(bytes: Buffer): Static<typeof Annotations> {
  let value: unknown;
  try {
    value = parseJson(new TextDecoder().decode(bytes));
  } catch (error) {
    // The parser's message quotes a part of the text, which could be a part of a token.
    const cause = error instanceof SyntaxError ? '' : `: ${messageOf(error)}`;
    throw refused({ detail: `${ANNOTATIONS_FILE} is not JSON in UTF-8${cause}.` });
  }
  if (Number(valueAt(value, ['version'])) > VERSION)
    throw refused({ detail: 'Its annotations are for a newer AWP Studio.' });
  const faults = violations(Annotations, value);
  if (faults.length > 0)
    throw refused({ detail: `${ANNOTATIONS_FILE} is not as the excerpt’s README asks.`, violations: faults });
  return value as Static<typeof Annotations>;
}

/** The markers that a result's ZIP proposes. The same annotation always makes the same marker. */
export async function readAnnotations(
  archive: Buffer | undefined,
  { fromNs, toNs }: TimeRange,
  author: string,
): Promise<Omit<ReviewAnswer, 'summary'>> {
  const bytes = await (archive && extract(archive))?.catch((error: unknown) => {
    throw error instanceof ProblemError
      ? error
      : refused({ detail: `Its archive is unsafe or damaged: ${messageOf(error)}.` });
  });
  if (!bytes) return { markers: [], notes: [`The executor wrote no ${ANNOTATIONS_FILE}.`] };

  const createdAt = new Date().toISOString();
  const markers = new Map<string, Marker>();
  let outside = 0;
  for (const { time_s, note } of parse(bytes).annotations) {
    const timeNs = Math.round(clamp(time_s * 1e9, fromNs, toNs));
    const id = hash('sha256', JSON.stringify([author, timeNs, note])).slice(0, 32);
    if (Math.abs(timeNs - time_s * 1e9) > ROUNDING_NS) outside += 1;
    else markers.set(id, { id, timeNs, note, createdAt, author });
  }
  return {
    markers: [...markers.values()].sort((a, b) => a.timeNs - b.timeNs),
    notes:
      outside > 0 ? [`Left out: ${formatCount(outside, 'annotation')} outside the excerpt’s range.`] : [],
  };
}
