import { mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { isMainThread } from 'node:worker_threads';
import Type, { type Static, type TObject } from 'typebox';
import writeFileAtomic from 'write-file-atomic';
import { violations } from '#shared/awp/validation.ts';
import { parseJson, valueAt } from '#shared/json.ts';
import { messageOf, ProblemError, type Problem } from '#shared/problem.ts';
import { withLock } from './file-lock.ts';

/** A small JSON file of ours, which names its format and version. */
export function versionedFile<Schema extends TObject>(format: string, version: number, content: Schema) {
  const schema = Type.Object({
    ...content.properties,
    format: Type.Literal(format),
    version: Type.Literal(version),
  });
  const file = {
    /** Nothing if there is no such file. Throws if it cannot be understood, so that it is not overwritten. */
    read(path: string): Static<Schema> | undefined {
      const refusal = (cause: Partial<Problem>) =>
        new ProblemError({ kind: 'invalid-input', title: `Cannot read ${path}`, ...cause });
      let value: unknown;
      try {
        value = parseJson(new TextDecoder().decode(readFileSync(path)));
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
        throw refusal({ detail: messageOf(error) });
      }
      if (Number(valueAt(value, ['version'])) > version)
        throw refusal({ detail: 'It is from a newer AWP Studio.' });
      const faults = violations(schema, value);
      if (faults.length > 0) throw refusal({ violations: faults });
      return value as Static<Schema>;
    },
    write(path: string, value: Static<Schema>): void {
      mkdirSync(dirname(path), { recursive: true });
      writeFileAtomic.sync(path, `${JSON.stringify({ format, version, ...value }, null, 2)}\n`, {
        mode: 0o600,
        // The main thread also answers heartbeats and sends setpoints, so it never waits for the medium.
        fsync: !isMainThread,
      });
    },
    /** Changes the file as it is now, since another studio may share it. */
    update(path: string, change: (value: Static<Schema> | undefined) => Static<Schema>): Static<Schema> {
      return withLock(path, () => {
        const value = change(file.read(path));
        file.write(path, value);
        return value;
      });
    },
  };
  return file;
}
