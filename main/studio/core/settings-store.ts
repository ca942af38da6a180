import { mkdir, readFile, rename, watch } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { SETTINGS_VERSION, SettingsFile } from '#shared/api/settings.ts';
import { violations } from '#shared/awp/validation.ts';
import { parseJson, valueAt } from '#shared/base/json.ts';
import { declined, messageOf, ProblemError, toProblem, type Problem } from '#shared/base/problem.ts';
import { writeJson } from '../../system/versioned-file.ts';
import { WriteBehind } from '../../system/write-behind.ts';

const DEFAULTS: SettingsFile = {
  version: SETTINGS_VERSION,
  theme: 'system',
  savedWorlds: [],
  preferences: {},
};

const UNREADABLE = 'The settings could not be read';
const NOT_SAVED = 'Changes last only until the studio closes.';

/** The settings file. One that cannot be understood is never overwritten. */
export class SettingsStore {
  readonly #path: string;
  readonly #file: WriteBehind<SettingsFile>;
  #readProblem: Problem | undefined;
  #saveProblem: Problem | undefined;
  #onChange: () => void = () => undefined;

  private constructor(path: string) {
    this.#path = path;
    this.#file = new WriteBehind(DEFAULTS, {
      path,
      read: () => this.#load(),
      write: (settings) => writeJson(path, settings),
      onSaved: (error) => this.#onSaved(error),
    });
  }

  static async open(path: string): Promise<SettingsStore> {
    const store = new SettingsStore(path);
    await store.#file.refresh(() => store.#load()).catch((error: unknown) => store.#onSaved(error));
    return store;
  }

  /** What the file holds, which is left as it is even if it is damaged. */
  static peek(path: string): Promise<SettingsFile | undefined> {
    return new SettingsStore(path).#read();
  }

  get current(): SettingsFile {
    return this.#file.current;
  }

  get revision(): number {
    return this.#file.revision;
  }

  get problem(): Problem | undefined {
    return this.#saveProblem ?? this.#readProblem;
  }

  get saved(): Promise<void> {
    return this.#file.saved;
  }

  update(change: (settings: SettingsFile) => Partial<SettingsFile>): void {
    this.#file.change((settings) => ({ ...settings, ...change(settings) }));
  }

  /** Takes up what another studio saves, and tells of that and of each save, until `signal` aborts. */
  async watch(onChange: () => void, signal: AbortSignal): Promise<void> {
    this.#onChange = onChange;
    const [folder, name] = [dirname(this.#path), basename(this.#path)];
    try {
      await mkdir(folder, { recursive: true });
      // The folder is watched, since each save replaces the file.
      for await (const { filename } of watch(folder, { persistent: false, signal }))
        // Someone may be editing it. The next change sets it aside if it is still unreadable.
        if (filename === name) this.#file.refresh(() => this.#read()).then(onChange, () => undefined);
    } catch {
      // What another studio saves is then taken up with the next change.
    }
  }

  #onSaved(error: unknown): void {
    const failure = (): Problem => ({
      kind: 'internal',
      title: 'Settings could not be saved',
      detail: `${messageOf(error)}.`,
      advice: 'They are tried again with the next change.',
    });
    if (error === undefined) this.#saveProblem = undefined;
    else this.#saveProblem = error instanceof ProblemError ? error.problem : failure();
    this.#onChange();
  }

  /** Throws `invalid-input` for a damaged file, and `internal` for one that must stay as it is. */
  async #read(): Promise<SettingsFile | undefined> {
    let value: unknown;
    try {
      value = parseJson(new TextDecoder().decode(await readFile(this.#path)));
    } catch (error) {
      if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
      throw declined(UNREADABLE, { detail: messageOf(error) });
    }
    const version = valueAt(value, ['version']);
    if (typeof version === 'number' && version > SETTINGS_VERSION)
      throw new ProblemError({
        kind: 'internal',
        title: 'The settings are from a newer AWP Studio',
        detail: `${this.#path} has version ${version}; this one reads up to ${SETTINGS_VERSION}.`,
        advice: NOT_SAVED,
      });
    const faults = violations(SettingsFile, value);
    if (faults.length > 0) throw declined(UNREADABLE, { violations: faults });
    return value as SettingsFile;
  }

  /** Sets a damaged file aside. */
  async #load(): Promise<SettingsFile | undefined> {
    try {
      return await this.#read();
    } catch (error) {
      const problem = toProblem(error);
      if (problem.kind !== 'invalid-input') throw error;
      const aside = `${this.#path}.unreadable-${Date.now()}`;
      await rename(this.#path, aside).catch((failure: unknown) => {
        throw new ProblemError({ ...problem, detail: messageOf(failure), advice: NOT_SAVED });
      });
      this.#readProblem = { ...problem, advice: `The file was kept as ${aside}.` };
      return undefined;
    }
  }
}
