// The recordings and logs in folders and buckets. In those, a file is known by its name.
import type { Stats } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { inFigures } from '#shared/base/limits.ts';
import { declined, messageOf } from '#shared/base/problem.ts';
import { isRemote } from '#shared/base/remote-address.ts';
import { RUN_LIMITS } from '#shared/runs/run.ts';
import { segmentStart } from '../../recording/segment-run.ts';
import { resolveAddress } from '../../system/file-address.ts';
import { BAG_METADATA } from './file-kind.ts';

const RECORDING_NAME = /^[^.].*\.(mcap|jsonl|ndjson)(\.gz)?$/is;
const LOOKS_AT_ONCE = 256;

export interface FoundRecording {
  /** An absolute path or a URL. A folder of segments, or a ROS 2 bag, is one recording. */
  address: string;
  /** It changes when the recording does, if that can be known. */
  stamp?: string;
  /** It is a local folder of segments that was found in another, as a library's recordings are. */
  isInFolder?: boolean;
  /** Why it could not be looked into. */
  fault?: string;
}

const isSegment = (name: string) => segmentStart(name) !== undefined;
/** Of the names in one folder, those that are read together. */
const partsOfOne = (names: string[]) =>
  names.includes(BAG_METADATA) ? names.filter((name) => name.endsWith('.mcap')) : names.filter(isSegment);

const stampOf = ({ size, mtimeMs, ctimeMs }: Stats) => [size, mtimeMs, ctimeMs].join();

const lookAt = async (path: string) => ({ path, stats: await stat(path).catch(() => undefined) });

/** `visited` keeps links from leading in a circle. */
async function* inFolder(folder: string, visited: Set<string>): AsyncGenerator<FoundRecording> {
  try {
    const real = await realpath(folder);
    if (visited.has(real)) return;
    visited.add(real);
    const entries = await readdir(folder, { withFileTypes: true });
    const parts = new Set(partsOfOne(entries.map(({ name }) => name)));
    if (parts.size > 0) {
      const stats = await Promise.all([...parts].map((name) => stat(join(folder, name))));
      yield { address: folder, stamp: stats.map(stampOf).join(), isInFolder: true };
    }
    const wanted = entries.filter(({ name }) => !name.startsWith('.') && !parts.has(name));
    const looks = wanted
      .filter((entry) => !entry.isFile() || RECORDING_NAME.test(entry.name))
      .map(({ name }) => join(folder, name))
      .sort();
    for (let at = 0; at < looks.length; at += LOOKS_AT_ONCE)
      for (const look of await Promise.all(looks.slice(at, at + LOOKS_AT_ONCE).map(lookAt)))
        yield* atPath(look, visited, RECORDING_NAME.test(basename(look.path)));
  } catch (error) {
    yield { address: folder, fault: messageOf(error) };
  }
}

/** A file that is missing is found too, so that its reader says what is wrong with it. */
async function* atPath(
  { path, stats }: Awaited<ReturnType<typeof lookAt>>,
  visited: Set<string>,
  isWanted: boolean,
): AsyncGenerator<FoundRecording> {
  if (stats?.isDirectory()) yield* inFolder(path, visited);
  else if (isWanted) yield { address: path, stamp: stats && stampOf(stats) };
}

async function* inBucket(address: string, signal: AbortSignal): AsyncGenerator<FoundRecording> {
  const { listObjects } = await import('../../recording/remote/s3-listing.ts');
  const root = address.endsWith('/') ? address : `${address}/`;
  const folders = new Map<string, Map<string, string>>();
  let [count, isEmpty] = [0, true];
  for await (const { address: found, stamp } of listObjects(root, signal)) {
    isEmpty = false;
    const cut = found.lastIndexOf('/') + 1;
    const [folder, name] = [found.slice(0, cut), found.slice(cut)];
    const isHidden = folder.includes('/.', root.length - 1);
    if (isHidden || !(RECORDING_NAME.test(name) || name === BAG_METADATA)) continue;
    requireFew(++count);
    folders.set(folder, (folders.get(folder) ?? new Map<string, string>()).set(name, stamp));
  }
  // It may be the key of a file that has no suffix.
  if (isEmpty && !/^s3:\/\/[^/]*$|\/$/i.test(address)) yield { address };
  for (const [folder, files] of folders) {
    const parts = new Set(partsOfOne([...files.keys()]));
    if (parts.size > 0) yield { address: folder, stamp: [...parts].map((name) => files.get(name)).join() };
    for (const [name, stamp] of files)
      if (!parts.has(name) && name !== BAG_METADATA) yield { address: folder + name, stamp };
  }
}

function requireFew(count: number): void {
  if (count > RUN_LIMITS.files)
    throw declined(`There are more than ${inFigures(RUN_LIMITS.files)} recordings`, {
      advice: 'Name a narrower folder or prefix.',
    });
}

async function foundAt(
  address: string,
  visited: Set<string>,
  signal: AbortSignal,
): Promise<AsyncIterable<FoundRecording> | FoundRecording[]> {
  if (!isRemote(address)) return atPath(await lookAt(address), visited, true);
  const name = basename(address);
  const isFile = !/^s3:/i.test(address) || RECORDING_NAME.test(name) || name === BAG_METADATA;
  return isFile && !/^s3:.*\/$/is.test(address) ? [{ address }] : inBucket(address, signal);
}

/** Each is found once, however often it is named. Throws if a bucket cannot be listed. */
export async function findRecordings(places: string[], signal: AbortSignal): Promise<FoundRecording[]> {
  const [found, visited] = [new Map<string, FoundRecording>(), new Set<string>()];
  for (const place of places.map((each) => resolveAddress(each)))
    for await (const recording of await foundAt(place, visited, signal)) {
      signal.throwIfAborted();
      if (recording.address === place) delete recording.isInFolder;
      requireFew(found.set(recording.address, recording).size);
    }
  return [...found.values()];
}
