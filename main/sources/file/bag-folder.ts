import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { needsConversion } from '../../recording/not-ours.ts';
import { listedFiles } from '../foreign/bag-metadata.ts';
import { BAG_METADATA, MAX_METADATA_BYTES } from './file-kind.ts';

/** The files of the ROS 2 bag that a folder is. A recorder that was killed leaves no metadata, or an empty file, so then their names tell. */
export function bagFilesIn(folder: string): string[] | undefined {
  const [names, metadata] = [readdirSync(folder), join(folder, BAG_METADATA)];
  const isReadable = names.includes(BAG_METADATA) && statSync(metadata).size <= MAX_METADATA_BYTES;
  const listed = isReadable ? listedFiles(new TextDecoder().decode(readFileSync(metadata))) : undefined;
  if (listed) return listed;
  const files = names.filter((name) => name.endsWith('.mcap') && !name.startsWith('._'));
  if (files.length === 0 && names.some((name) => name.endsWith('.db3'))) throw needsConversion('sqlite');
  const stems = new Set(files.map((name) => /^(.*)_\d+\.mcap$/.exec(name)?.[1]));
  const isBag = names.includes(BAG_METADATA) ? files.length > 0 : stems.size === 1 && !stems.has(undefined);
  return isBag ? files.sort((a, b) => a.localeCompare(b, 'en', { numeric: true })) : undefined;
}
