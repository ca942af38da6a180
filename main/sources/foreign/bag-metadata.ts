// A ROS 2 bag is a folder, whose `metadata.yaml` lists its files.
import { posix } from 'node:path';
import { parse } from 'yaml';
import { textAt, valueAt } from '#shared/base/json.ts';
import { declined } from '#shared/base/problem.ts';
import { needsConversion } from '../../recording/not-ours.ts';

function parsed(text: string): unknown {
  try {
    return parse(text, { logLevel: 'error', uniqueKeys: false });
  } catch {
    return undefined;
  }
}

/** The names of the bag's files, or nothing if the text does not list any. Throws if they cannot be read as they are. */
export function listedFiles(text: string): string[] | undefined {
  const bag = valueAt(parsed(text), ['rosbag2_bagfile_information']);
  if (textAt(bag, 'storage_identifier') === 'sqlite3') throw needsConversion('sqlite');
  if (/^(file|message)$/i.test(textAt(bag, 'compression_mode') ?? ''))
    throw declined('This bag has to be unpacked first', {
      detail: 'ROS 2 compressed its files or its messages, outside of MCAP.',
      advice:
        'Run `rosbags-convert --src BAG --dst FOLDER --dst-storage mcap`, from the Python package rosbags.',
    });
  const paths = valueAt(bag, ['relative_file_paths']);
  // Old bags list their own folder too, and none may lead out of it.
  const names = Array.isArray(paths)
    ? paths.map((path) => posix.basename(String(path).replaceAll('\\', '/')))
    : [];
  const files = new Set(names.filter((name) => !/^\.{0,2}$/.test(name)));
  return files.size > 0 ? [...files] : undefined;
}
