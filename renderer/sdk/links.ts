// Going where a link leads.
import type { SourceId } from '#shared/api/engine.ts';
import type { Destination } from '#shared/api/links.ts';
import { formatTime } from '#shared/base/format.ts';
import { declined } from '#shared/base/problem.ts';
import type { LinkedMoment } from '#shared/data/moment-link.ts';
import { goTo } from './cursor.ts';
import { showDialog } from './dialog.ts';
import { engine } from './engine.ts';
import { query } from './query.ts';
import { infoOf, patchSource, shownSessionOf, sourceState, useSources } from './source.ts';
import { announce, showSource, useStudio } from './studio.ts';

declare module './dialog.ts' {
  interface DialogProps {
    fetchLink: { address: string; moment: LinkedMoment };
  }
}

const SEARCHED_SESSIONS = 10_000;

const until = (holds: () => boolean) =>
  new Promise<void>((resolve) => {
    const check = () => {
      if (!holds()) return;
      for (const stop of stops) stop();
      resolve();
    };
    const stops = [useStudio.subscribe(check), useSources.subscribe(check)];
    check();
  });

function isReading(id: SourceId): boolean {
  const file = infoOf(id)?.file;
  return file?.phase === 'reading' || file?.sessions?.isLoading === true;
}

/** A cursor that is set earlier would have a file's panels laid out before its channels are known. */
function mayPlaceCursor(id: SourceId): boolean {
  const { hasInitialCursor, cursor, moment } = sourceState(id);
  return !infoOf(id)?.file || hasInitialCursor === true || cursor !== 'live' || moment?.session !== undefined;
}

async function sessionNumber(id: SourceId, ref: string): Promise<number> {
  const search = ref.replace(/#\d+$/, '');
  const { rows } = await engine.findSessions(id, { search, start: 0, count: SEARCHED_SESSIONS });
  const session = rows.find((row) => row.id === ref) ?? rows.find((row) => `${row.id}#${row.number}` === ref);
  if (!session) throw declined('The file does not hold the link’s session', { detail: ref });
  return session.number;
}

/** A link without a session is of them all, where they can be shown together. */
async function showLinkedSession(id: SourceId, ref: string | undefined): Promise<void> {
  if (ref !== undefined) await until(() => !isReading(id));
  const sessions = infoOf(id)?.file?.sessions;
  if (!sessions || (ref === undefined && (!sessions.shown || sessions.isOverlapping))) return;
  const number = ref === undefined ? undefined : await sessionNumber(id, ref);
  await engine.showSession(id, number);
  await until(() => !infoOf(id) || shownSessionOf(infoOf(id)) === number);
}

export async function showMoment(
  id: SourceId,
  { atNs, range, session, action }: LinkedMoment,
): Promise<void> {
  await until(() => infoOf(id) !== undefined);
  showSource(id);
  await showLinkedSession(id, session);
  await until(() => mayPlaceCursor(id));
  const timeNs = atNs ?? range?.fromNs ?? action?.submittedNs;
  if (timeNs === undefined || !infoOf(id)) return;
  const place = () => {
    patchSource(id, {
      range,
      selectedAction: action,
      view: undefined,
      isLooping: false,
      hasInitialCursor: true,
    });
    goTo(id, { timeNs });
  };
  const shown = shownSessionOf(infoOf(id));
  place();

  await until(() => !isReading(id));
  if (!infoOf(id)?.file) return;
  // A file whose sessions turn out to overlap is narrowed to one, which forgets its cursor.
  if (shown === undefined && infoOf(id)?.file?.sessions?.isOverlapping) place();
  const { fromNs, toNs } = await query(id, 'extent', {}, 'live');
  if (timeNs >= fromNs && timeNs <= toNs) return;
  goTo(id, { timeNs: timeNs < fromNs ? fromNs : toNs });
  announce(
    `There is nothing at ${formatTime(timeNs)}. This runs from ${formatTime(fromNs)} to ${formatTime(toNs)}.`,
  );
}

export async function goToDestination({ source, address, moment }: Destination): Promise<void> {
  if (source === undefined) showDialog({ kind: 'fetchLink', address, moment });
  else await showMoment(source, moment);
}

export const openLink = async (link: string) => goToDestination(await engine.followLink(link));
