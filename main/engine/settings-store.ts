import { existsSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { SETTINGS_VERSION, SettingsFile } from '#shared/api/settings.ts';
import { violations } from '#shared/awp/validation.ts';
import { parseJson, valueAt } from '#shared/json.ts';
import { messageOf, type Problem } from '#shared/problem.ts';

const DEFAULTS: SettingsFile = {
  version: SETTINGS_VERSION,
  theme: 'system',
  savedWorlds: [],
  preferences: {},
};

/** The settings file. One that cannot be understood is never overwritten. */
export class SettingsStore {
  readonly #path: string;
  #current = DEFAULTS;
  #problem: Problem | undefined;
  #isWritable = true;

  constructor(path: string) {
    this.#path = path;
    this.#load();
  }

  get current(): SettingsFile {
    return this.#current;
  }

  get problem(): Problem | undefined {
    return this.#problem;
  }

  /** Starts from the file as it is now, since another studio may share it. */
  update(change: (settings: SettingsFile) => Partial<SettingsFile>): void {
    if (this.#isWritable) this.#load();
    this.#current = { ...this.#current, ...change(this.#current) };
    if (this.#isWritable) this.#save();
  }

  #save(): void {
    try {
      mkdirSync(dirname(this.#path), { recursive: true });
      // No fsync: this thread also answers heartbeats.
      writeFileAtomic.sync(this.#path, `${JSON.stringify(this.#current, null, 2)}\n`, {
        mode: 0o600,
        fsync: false,
      });
    } catch (error) {
      this.#stopWriting('Settings could not be saved', messageOf(error));
    }
  }

  #load(): void {
    if (!existsSync(this.#path)) return;
    let value: unknown;
    try {
      value = parseJson(new TextDecoder().decode(readFileSync(this.#path)));
    } catch (error) {
      this.#setAside({ detail: messageOf(error) });
      return;
    }
    const version = valueAt(value, ['version']);
    const faults = violations(SettingsFile, value);
    if (typeof version === 'number' && version > SETTINGS_VERSION) {
      this.#stopWriting(
        'The settings are from a newer AWP Studio',
        `${this.#path} has version ${version}; this one reads up to ${SETTINGS_VERSION}.`,
      );
    } else if (faults.length > 0) {
      this.#setAside({ violations: faults });
    } else {
      this.#current = value as SettingsFile;
    }
  }

  #setAside(cause: Pick<Problem, 'detail' | 'violations'>): void {
    const aside = `${this.#path}.unreadable-${Date.now()}`;
    try {
      renameSync(this.#path, aside);
      this.#problem = {
        kind: 'invalid-input',
        title: 'The settings could not be read',
        ...cause,
        advice: `The file was kept as ${aside}.`,
      };
    } catch (error) {
      this.#stopWriting('The settings could not be read', messageOf(error));
    }
  }

  #stopWriting(title: string, detail: string): void {
    this.#isWritable = false;
    this.#problem = { kind: 'internal', title, detail, advice: 'Changes last only until the studio closes.' };
  }
}
