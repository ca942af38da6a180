// Holds the tables that a recording carries to what reading its records came to.
import { ALL_TIME } from '#shared/model/losses.ts';
import { TablesFault } from '../../recording/page-store.ts';
import { Source } from '../../recording/source.ts';
import { checkBlocks, openImage, type SavedTables } from '../../recording/table-image.ts';
import type { Pace } from '../../system/time-slice.ts';
import type { Segment } from './segments.ts';

/** All that does not depend on the rules or on how the records were packed, each fact with its subject. */
function* factsOf({ store, fold, endNs }: Source): Generator<[subject: string, fact: string], undefined> {
  const counts = store.tracks
    .filter(({ length }) => length > 0)
    .map(({ topic, length }) => `${topic} ${length}`);
  yield ['which records there are', JSON.stringify([endNs, counts.sort()])];
  for (const { facts } of fold.sessions.during(ALL_TIME)) yield ['a session', JSON.stringify(facts)];
  yield ['an action', JSON.stringify(fold.actions.countsDuring(ALL_TIME))];
  for (const description of fold.actions.descriptions()) yield ['an action', description];
  for (const event of fold.events.all.between(-1, endNs)) yield ['an event', JSON.stringify(event)];
  yield ['how much happened', ''];
}

async function findDifference(read: Source, saved: SavedTables, pace: Pace): Promise<string | undefined> {
  const claimed = new Source(read.store.header, undefined, { saved });
  try {
    const claims = factsOf(claimed);
    for (const [subject, fact] of factsOf(read)) {
      if (fact !== claims.next().value?.[1]) return subject;
      if (pace.isDue()) await pace.rest();
    }
    return undefined;
  } finally {
    claimed.close();
  }
}

const rebuilt = (why: string) => [`The recording’s tables ${why}. What is shown comes from the records.`];

/** A sentence, if the tables are damaged or disagree. Where records are missing, the user is told of that. */
export async function checkTables(read: Source, segments: Segment[], pace: Pace): Promise<string[]> {
  const last = segments.at(-1);
  const end = last?.scan.foundTablesEnd;
  if (!last || end === undefined) return [];
  try {
    const saved = openImage(last.bytes, end);
    if (!saved) return [];
    checkBlocks(saved.pages);
    const { recordingId, segments: covered } = saved.description;
    if (recordingId !== read.store.header.id) return rebuilt('are those of another recording');
    const isPart = covered.length > segments.length;
    const hasNewGaps = read.fold.losses.gapsIn(ALL_TIME).length > (read.store.header.gaps?.length ?? 0);
    const subject = isPart || hasNewGaps ? undefined : await findDifference(read, saved, pace);
    return subject === undefined ? [] : rebuilt(`disagree with its records about ${subject}`);
  } catch (error) {
    if (error instanceof TablesFault) return rebuilt('are damaged');
    throw error;
  }
}
