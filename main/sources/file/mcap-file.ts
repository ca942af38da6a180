import { basename } from 'node:path';
import { PRODUCT } from '#shared/base/product.ts';
import { DiskFile } from '../../recording/disk-file.ts';
import { fileBytes } from '../../recording/sink.ts';
import { headerOf, type McapFile } from '../foreign/records.ts';
import type { FileReading } from './file-reading.ts';
import type { ForeignOptions } from './foreign-file.ts';

export function mcapOnDisk(path: string): McapFile {
  const file = new DiskFile(path);
  return { name: basename(path), file, size: file.bytes, bytes: fileBytes(path) };
}

/** Nothing if it is the studio's own, and then the parsers of other programs' schemas are not even loaded. */
export async function openIfForeign(
  file: McapFile,
  options: ForeignOptions,
): Promise<FileReading | undefined> {
  try {
    const profile = headerOf(file)?.profile ?? PRODUCT.name;
    return profile === PRODUCT.name
      ? undefined
      : await (await import('./foreign-file.ts')).openForeign(file, options);
  } catch (error) {
    file.bytes.close();
    throw error;
  }
}
