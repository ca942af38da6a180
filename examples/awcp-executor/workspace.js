// AWCP's archive transport: a folder as a ZIP, and back.
import { createWriteStream } from 'node:fs';
import { mkdir, readdir } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { fromBufferPromise } from 'yauzl';
import { ZipFile } from 'yazl';

const MAX_UNPACKED_BYTES = 256 * 1024 * 1024;

/**
 * yauzl refuses a path that would leave the folder.
 * @param {Buffer} archive
 * @param {string} folder
 */
export async function unpack(archive, folder) {
  const zip = await fromBufferPromise(archive);
  let bytes = 0;
  for await (const entry of zip.eachEntry()) {
    if ((bytes += entry.uncompressedSize) > MAX_UNPACKED_BYTES)
      throw new Error('The workspace is larger than 256 MiB.');
    const [path, isFolder] = [join(folder, entry.fileName), entry.fileName.endsWith('/')];
    await mkdir(isFolder ? path : dirname(path), { recursive: true });
    if (!isFolder) await pipeline(await zip.openReadStreamPromise(entry), createWriteStream(path));
  }
}

/**
 * Links are left out, so nothing from outside the folder goes back.
 * @param {string} folder
 * @returns {Promise<Buffer>}
 */
export async function pack(folder) {
  const zip = new ZipFile();
  /** @param {string} parent */
  const add = async (parent) => {
    for (const entry of await readdir(parent, { withFileTypes: true })) {
      const path = join(parent, entry.name);
      if (entry.isDirectory()) await add(path);
      else if (entry.isFile()) zip.addFile(path, relative(folder, path));
    }
  };
  const packed = new Promise((resolve, reject) => {
    zip.on('error', reject);
    buffer(zip.outputStream).then(resolve, reject);
  });
  const [archive] = await Promise.all([
    /** @type {Promise<Buffer>} */ (packed),
    add(folder).then(() => zip.end()),
  ]);
  return archive;
}
