// The drive of `foreign/drive.py`, as other people's writers log it.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { peer } from './environment.ts';
import { scratchFolder } from './processes.ts';

export const EPOCH_NS = 1_700_000_000_123_456_789n;

const run = (script, args, input = '') =>
  execFileSync(peer('python'), ['-B', join(import.meta.dirname, 'foreign', script), ...args], { input });

export function writeBag(storage = 'mcap') {
  const folder = join(scratchFolder(), 'drive');
  run('write_bag.py', [folder, storage]);
  return folder;
}

/** A name may say how the file is packed: `lz4`, `plain`, `unchunked` or `unindexed`. */
export function writeFoxgloveFiles(names, videoPackets = []) {
  const folder = scratchFolder();
  const paths = names.map((name) => join(folder, `${name}.mcap`));
  run('write_foxglove.py', paths, JSON.stringify(videoPackets.map((packet) => packet.toString('base64'))));
  return paths;
}
