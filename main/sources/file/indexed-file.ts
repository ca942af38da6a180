// Shows a recording or a log at once, from the tables that it carries or that an earlier reading left in the home.
import Type, { type Static } from 'typebox';
import { violations } from '#shared/awp/validation.ts';
import { PRODUCT } from '#shared/base/product.ts';
import { readJson } from '#shared/tables/pages.ts';
import { DiskFile } from '../../recording/disk-file.ts';
import { isLarge, type IndexEntry, type IndexOptions } from '../../recording/index-cache.ts';
import { TablesFault } from '../../recording/page-store.ts';
import { fromMetadata, toMetadata } from '../../recording/recording-header.ts';
import { tablesPrefix } from '../../recording/segment.ts';
import { ContextCopy } from '../../recording/segment-set.ts';
import { fileBytes } from '../../recording/sink.ts';
import { Source } from '../../recording/source.ts';
import { checkBlocks, endsInImage, openImage } from '../../recording/table-image.ts';
import type { FileReading } from './file-reading.ts';
import { recordingStatus } from './recording-file.ts';
import type { Segments } from './segments.ts';

const Text = Type.String();
const Carried = Type.Array(ContextCopy);
const Lines = Type.Array(Type.Integer());

/** What a reading shows besides the tables. */
const Reading = Type.Object({
  metadata: Type.Record(Text, Text),
  evidenceId: Text,
  status: Type.Unsafe<FileReading['status']>(
    Type.Object({
      chain: Type.Object({ status: Type.Enum(['intact', 'broken', 'absent']) }),
      skippedLines: Lines,
      payloads: Type.Object({ checked: Type.Integer(), mismatchedLines: Lines }),
      losses: Type.Array(Text),
      notes: Type.Array(Text),
    }),
  ),
  copied: Type.Optional(Type.Object({ readBytes: Type.Integer(), sha256: Text, tail: Text })),
});

/** Tables lack the state of the rules, so nothing can be added to what they show. */
const shown = (facts: Omit<FileReading, 'read' | 'isFixed'>): FileReading => ({
  ...facts,
  isFixed: true,
  read: () => Promise.resolve(),
});

/** Nothing, unless the files are those that the tables were written for, or the last of them, and these are sound. */
export function fromAttachment(
  { paths, opened, unread, damage }: Segments,
  scratchFolder: string,
  options: IndexOptions | undefined,
  takesSmall = false,
): FileReading | undefined {
  const [{ scan: first }, last] = [opened[0], opened.at(-1) ?? opened[0]];
  const end = last.scan.expectedTablesEnd;
  if (unread.length > 0 || damage || end === undefined || !endsInImage(last.bytes, end)) return undefined;
  try {
    const saved = openImage(last.bytes, end);
    if (!saved) return undefined;
    const { segments, records, recordingId } = saved.description;
    const sizeOf = (segment: typeof last) =>
      segment === last ? saved.pages.at - tablesPrefix(0).length : segment.size;
    const deleted = segments.length - opened.length;
    const carriedRef = segments[deleted]?.carried;
    const isTheirs =
      (deleted === 0 || carriedRef !== undefined) &&
      opened.every((segment, at) => {
        const { id, fromNs } = segment.scan.header;
        const written = segments[deleted + at];
        return id === recordingId && written?.fromNs === fromNs && written.bytes === sizeOf(segment);
      });
    const totalBytes = opened.reduce((sum, { size }) => sum + size, 0);
    const isSmall = !isLarge(totalBytes, records, options);
    if (!isTheirs || (isSmall && !takesSmall)) return undefined;
    // Those of a remote file are checked as they are read, which spares fetching them all.
    if (last.file instanceof DiskFile) checkBlocks(saved.pages);
    const source = new Source(first.header, undefined, {
      files: opened.map(({ file }) => file),
      scratchFolder,
      saved,
    });
    const status = recordingStatus(source, opened);
    const carried = deleted > 0 ? readJson(source.pages, Carried, carriedRef ?? NaN) : [];
    source.store.segments.skip(deleted);
    for (const { bytes, scan } of opened)
      source.store.segments.add(bytes, scan.header.fromNs, scan === first ? carried : []);
    if (isSmall && !source.store.hasSoundChunks()) return undefined;
    const close = () => source.close();
    return shown({
      source,
      paths,
      evidenceId: recordingId,
      status,
      isFollowed: false,
      isUnverified: true,
      close,
    });
  } catch (error) {
    // A full reading finds them again, and says what is wrong.
    if (error instanceof TablesFault) return undefined;
    throw error;
  }
}

export const fromCache = (
  paths: string[],
  index: IndexEntry,
  scratchFolder: string,
): FileReading | undefined =>
  index.load((saved, recordsPath) => {
    const { reading, segments, checkedBy } = saved.description;
    if (violations(Reading, reading).length > 0) throw new TablesFault('their description is damaged');
    const { metadata, evidenceId, status, copied } = reading as Static<typeof Reading>;
    const files = paths.map((path) => new DiskFile(path));
    if (copied) files[0]?.noteCopied(copied.readBytes, copied.sha256, Buffer.from(copied.tail, 'base64'));
    const source = new Source(fromMetadata(new Map(Object.entries(metadata))), undefined, {
      files,
      scratchFolder,
      saved,
    });
    for (const [at, path] of (recordsPath === undefined ? paths : [recordsPath]).entries())
      source.store.segments.add(fileBytes(path), segments[at]?.fromNs ?? 0);
    function close() {
      source.close();
      saved.pages.bytes.close();
    }
    const isUnverified = checkedBy !== PRODUCT.version;
    return shown({
      source,
      paths,
      evidenceId,
      status,
      isFollowed: copied !== undefined,
      isUnverified,
      close,
    });
  });

/** Saves nothing unless all of the file's records are on disk. */
export async function saveToCache(
  { source, paths, evidenceId, status, copied }: FileReading,
  index: IndexEntry,
) {
  const { store } = source;
  const { startsNs } = store.segments;
  store.flush();
  if (store.problem || store.generation > 0 || startsNs.length !== paths.length) return;
  const reading: Static<typeof Reading> = {
    metadata: Object.fromEntries(toMetadata(store.header).metadata),
    evidenceId,
    status,
    copied: copied && { ...copied, tail: Buffer.from(copied.tail).toString('base64') },
  };
  await index.save((records) =>
    source.image(
      startsNs.map((fromNs) => ({ fromNs, bytes: 0, ...records })),
      reading,
    ),
  );
}
