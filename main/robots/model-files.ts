// The files that a model may read: those in the folders that the user gave, and nothing else.
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { MIB } from '#shared/base/limits.ts';
import { MODEL_LIMITS } from '#shared/robots/model.ts';

const DESCRIPTION_FOLDERS = ['urdf', 'xacro', 'robots'];
const PACKAGE_DEPTH = 3;

/** A file stands for its package: the folder above it with a `package.xml`, or that has it in `urdf/`. Otherwise for its own folder. */
export function packageOf(file: string): string {
  const own = dirname(file);
  for (let [folder, depth] = [own, 0]; depth <= PACKAGE_DEPTH; folder = dirname(folder), depth++)
    if (existsSync(join(folder, 'package.xml'))) return folder;
  return DESCRIPTION_FOLDERS.includes(basename(own)) ? dirname(own) : own;
}

function isWithin(folder: string, path: string): boolean {
  const inside = relative(folder, path);
  return inside !== '..' && !inside.startsWith(`..${sep}`) && !isAbsolute(inside);
}

export class ModelFiles {
  readonly #folders: string[];
  #readBytes = 0;

  constructor(folders: string[]) {
    this.#folders = [...folders, ...folders.map((folder) => realpathSync(folder))];
  }

  /** `name` is a path from the folder `from`, or a `package://` or `file://` URL. Throws the reason, to follow the name. */
  find(name: string, from: string): string {
    // A path is not even looked at unless it is inside, since a look at a network path is a connection.
    const isGiven = (path: string) => this.#folders.some((folder) => isWithin(folder, path));
    const candidates = this.#candidates(name.trim().replaceAll('\\', '/'), from).filter(isGiven);
    const found = candidates
      .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile())
      .map((path) => realpathSync(path));
    const path = found.find(isGiven);
    if (path !== undefined) return path;
    throw new Error(
      found.length > 0
        ? 'is a link out of the folders that were given'
        : 'is not in the folders that were given',
    );
  }

  /** Throws the reason, to follow its name. */
  read(path: string, mostBytes: number): Buffer {
    const { size } = statSync(path);
    if (size > mostBytes) throw new Error(`is past the limit of ${mostBytes / MIB} MiB`);
    if ((this.#readBytes += size) > MODEL_LIMITS.readBytes)
      throw new Error(`is past the limit of ${MODEL_LIMITS.readBytes / MIB} MiB for all of a model’s files`);
    return readFileSync(path);
  }

  readText(path: string): string {
    return new TextDecoder().decode(this.read(path, MODEL_LIMITS.textBytes));
  }

  /** A package is seldom where it was when its URDF was written, so each ending of a path is tried in each folder. */
  #candidates(name: string, from: string): string[] {
    const [, scheme, rest = name] = /^([a-z][\w+.-]+):\/\/(.*)$/i.exec(name) ?? [];
    if (scheme !== undefined && !/^(package|model|file)$/i.test(scheme))
      throw new Error('is on the network, where a model never reads');
    const path = scheme?.toLowerCase() === 'file' && /^\/[^/]/.test(rest) ? fileURLToPath(name) : rest;
    const parts = path.split(/[\\/]/).filter((part) => part !== '' && part !== '.' && part !== '..');
    const endings = parts.flatMap((_, at) => this.#folders.map((folder) => join(folder, ...parts.slice(at))));
    return scheme === undefined || path !== rest ? [resolve(from, path), ...endings] : endings;
  }
}
