import { mkdir, readdir, realpath, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import type { ExportRequest } from '#shared/api/recordings.ts';
import { declined, ProblemError } from '#shared/base/problem.ts';
import type { Marker } from '#shared/data/marker.ts';
import type { SessionFold } from '#shared/model/session-fold.ts';
import { studioHome } from '../../system/home.ts';
import { whyNotCreated } from '../../system/file-faults.ts';
import { startDraft, sweepScratch } from '../../system/scratch.ts';
import { requireReadable } from '../../recording/disk-file.ts';
import { requireAwp } from '../../recording/not-ours.ts';
import { findSession, refuseOverlap, sessionRef, withSession } from '../queries/one-session.ts';
import { supersededParts } from './dataset-parts.ts';
import { clampRange, ExportRun, type ExportSubject } from './export-run.ts';
import { EXPORTS, findExport } from './registry.ts';

const REPLACES_PART =
  'replaces that part with the rows of this source, even if they hold less, as an audit record’s do. The parts of other sessions stay.';

/** Returns whether something would be replaced. `part` says what a dataset's file holds. */
async function checkTarget(
  { paths }: ExportSubject,
  path: string,
  mayReplace = false,
  part?: string,
): Promise<boolean> {
  const existing = await stat(path).catch(() => undefined);
  if (!existing) return false;
  const own = await Promise.all(paths.map((each) => realpath(each).catch(() => each)));
  if (own.includes(await realpath(path)))
    throw declined(`Cannot export to ${path}`, { detail: 'It is the file that is being read.' });
  if (!existing.isFile()) throw declined(`Cannot export to ${path}`, { detail: 'It is not a file.' });
  if (existing.size === 0 || mayReplace) return existing.size > 0;
  if (part === undefined)
    throw declined(`${path} exists`, {
      detail: 'It was left as it is.',
      advice: 'Choose another name, or have it replaced.',
      commandAdvice: 'Choose another name, or add --force to replace it.',
    });
  throw declined(`A part for ${part} exists in the dataset`, {
    detail: `It is ${path}, and nothing was written.`,
    advice: `“Replace an earlier export of the same session” ${REPLACES_PART}`,
    commandAdvice: `--force ${REPLACES_PART}`,
  });
}

/** Where each file of a finished export belongs. A dataset's files join those that its folder has. */
async function placements(draft: string, path: string): Promise<{ from: string; to: string }[]> {
  if ((await stat(draft)).isFile()) return [{ from: draft, to: path }];
  const entries = await readdir(draft, { recursive: true, withFileTypes: true });
  const files = entries
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
  return files.map((from) => ({ from, to: join(path, relative(draft, from)) }));
}

/** Writes beside the target and then renames, so a failed or cancelled export leaves nothing. */
async function writeExport(
  subject: ExportSubject,
  { format, path, range: asked, mayReplace = false, ...terms }: ExportRequest,
  signal: AbortSignal,
  onProgress: (share: number) => void,
): Promise<string[]> {
  const { isDataset, isOfOneSession, needsAwp, load } = findExport(format);
  if (needsAwp) {
    const others = EXPORTS.filter((each) => !each.needsAwp).map(({ id }) => id);
    requireAwp(subject.source, `The formats for such a file are: ${others.join(', ')}.`);
  }
  if (terms.signals?.length && format !== 'csv') throw declined('Only a CSV holds derived signals');
  if (terms.assertions?.length && format !== 'script') throw declined('Only a script holds assertions');
  const range = clampRange(subject, asked);
  if (isOfOneSession) {
    const advice = { advice: 'Choose one session to export.', commandAdvice: 'Name one with --session ID.' };
    refuseOverlap(subject.source, `The ${format} format holds one session at a time`, advice, range);
  }
  const run = new ExportRun(subject, { ...terms, range, signal, onProgress });
  await sweepScratch(studioHome());
  const { path: draft, discard } = await startDraft(studioHome(), path);
  try {
    if (!isDataset) await checkTarget(subject, path, mayReplace);
    await mkdir(dirname(path), { recursive: true });
    const write = await load(subject.source);
    await write(run, draft);
    signal.throwIfAborted();
    await requireReadable(subject.source);
    if (subject.source.fromNs > range.fromNs)
      throw declined('The start of that range was dropped during the export', {
        detail: 'The recorder needed its space.',
        advice: 'Keep the recording first.',
      });

    const moves = await placements(draft, path);
    const replaced = new Set<string>();
    const superseded: string[] = [];
    for (const { to } of moves) {
      const part = run.parts.get(basename(to));
      if (part === undefined) continue;
      const narrower = await supersededParts(to, part, mayReplace);
      superseded.push(...narrower);
      if ((await checkTarget(subject, to, mayReplace, part)) || narrower.length > 0)
        replaced.add(`Replaced the dataset’s part for ${part}.`);
    }
    for (const { from, to } of moves) {
      await mkdir(dirname(to), { recursive: true });
      await rename(from, to);
    }
    await Promise.all(superseded.map((part) => rm(part)));
    return [...run.losses, ...run.notes, ...replaced];
  } catch (error) {
    throw error instanceof ProblemError
      ? error
      : declined(`Cannot export to ${path}`, { detail: whyNotCreated(error) });
  } finally {
    await discard();
  }
}

/** Without those that were put on another session. Once it has been cut out, the others need not name it. */
function markersOf({ source, markers }: ExportSubject, { id, openedNs }: SessionFold): Marker[] {
  const ref = sessionRef(source, id, source.fold.sessions.countUpTo(openedNs) - 1);
  return markers.flatMap(({ session = ref, ...marker }) => (session === ref ? [marker] : []));
}

/** Returns notes on what was left out or replaced. */
export async function exportSource(
  subject: ExportSubject,
  request: ExportRequest,
  signal: AbortSignal,
  onProgress: (share: number) => void,
): Promise<string[]> {
  await requireReadable(subject.source);
  const session = request.session === undefined ? undefined : findSession(subject.source, request.session);
  const markers = session ? markersOf(subject, session) : subject.markers;
  return withSession(subject.source, session, signal, (source) =>
    writeExport({ ...subject, source, markers }, request, signal, onProgress),
  ).catch((error: unknown) => {
    throw signal.aborted ? declined('The export was cancelled', { detail: 'Nothing was written.' }) : error;
  });
}
