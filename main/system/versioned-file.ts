import { mkdirSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import Type, { type Static, type TObject } from 'typebox';
import writeFileAtomic from 'write-file-atomic';
import { violations } from '#shared/awp/validation.ts';
import { parseJson, valueAt } from '#shared/base/json.ts';
import { declined, messageOf } from '#shared/base/problem.ts';
import { withLock } from './file-lock.ts';

const PRIVATE = { mode: 0o600 };

const toText = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

export const writeJson = (path: string, value: object) => writeFileAtomic(path, toText(value), PRIVATE);

/**
 * A small JSON file of ours, which names its format and version. `upgrade` gets what was read, and brings an
 * earlier version up to date. The blocking calls are for the data worker.
 */
export function versionedFile<Schema extends TObject>(
  format: string,
  version: number,
  content: Schema,
  upgrade = (value: unknown) => value,
) {
  const schema = Type.Object({
    ...content.properties,
    format: Type.Literal(format),
    version: Type.Literal(version),
  });
  const unlessMissing = (path: string, error: unknown): undefined => {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw declined(`Cannot read ${path}`, { detail: messageOf(error) });
  };
  const check = (path: string, read: unknown) => {
    const value = upgrade(read);
    if (Number(valueAt(value, ['version'])) > version)
      throw declined(`Cannot read ${path}`, { detail: 'It is from a newer AWP Studio.' });
    const faults = value === undefined ? [] : violations(schema, value);
    if (faults.length > 0) throw declined(`Cannot read ${path}`, { violations: faults });
    return value as Static<Schema> | undefined;
  };
  const parse = (bytes: Buffer) => parseJson(new TextDecoder().decode(bytes));

  const file = {
    /** Nothing if there is no such file. Throws if it cannot be understood, so that it is not overwritten. */
    async read(path: string): Promise<Static<Schema> | undefined> {
      const value = await readFile(path)
        .then(parse)
        .catch((error: unknown) => unlessMissing(path, error));
      return check(path, value);
    },
    write: (path: string, value: Static<Schema>) => writeJson(path, { format, version, ...value }),
    /** Changes the file as it is now, since another studio may share it. */
    update: (path: string, change: (value: Static<Schema> | undefined) => Static<Schema>) =>
      withLock(path, async () => file.write(path, change(await file.read(path)))),

    readSync(path: string): Static<Schema> | undefined {
      let value: unknown;
      try {
        value = parse(readFileSync(path));
      } catch (error) {
        unlessMissing(path, error);
      }
      return check(path, value);
    },
    writeSync(path: string, value: Static<Schema>): void {
      mkdirSync(dirname(path), { recursive: true });
      writeFileAtomic.sync(path, toText({ format, version, ...value }), PRIVATE);
    },
  };
  return file;
}
