import { existsSync, mkdirSync, readFileSync, renameSync, watch } from 'node:fs';
import { basename, dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { SETTINGS_VERSION, SettingsFile } from '#shared/api/settings.ts';
import { violations } from '#shared/awp/validation.ts';
import { parseJson, valueAt } from '#shared/json.ts';
import { messageOf, type Problem } from '#shared/problem.ts';
import { withLock } from '../library/file-lock.ts';

const DEFAULTS: SettingsFile = {
  version: SETTINGS_VERSION,
  theme: 'system',
  savedWorlds: [],
  preferences: {},
};

type Change = (settings: SettingsFile) => Partial<SettingsFile>;

const applied = (settings: SettingsFile, change: Change) => ({ ...settings, ...change(settings) });

/** The settings file. One that cannot be understood is never overwritten. */
export class SettingsStore {
  readonly #path: string;
  #current = DEFAULTS;
  /** Changes that the disk has not taken yet. They are in `#current`, and are laid over whatever is read. */
  #unsaved: Change[] = [];
  #readProblem: Problem | undefined;
  #saveProblem: Problem | undefined;
  #isWritable = true;

  constructor(path: string) {
    this.#path = path;
    this.#load();
  }

  get current(): SettingsFile {
    return this.#current;
  }

  get problem(): Problem | undefined {
    return this.#saveProblem ?? this.#readProblem;
  }

  /** Starts from the file as it is now, since another studio may share it. */
  update(change: Change): void {
    this.#current = applied(this.#current, change);
    if (!this.#isWritable) return;
    this.#unsaved.push(change);
    try {
      withLock(this.#path, () => {
        this.#load();
        if (this.#isWritable) this.#save();
      });
    } catch (error) {
      this.#saveProblem = {
        kind: 'internal',
        title: 'Settings could not be saved',
        detail: `${messageOf(error)}.`,
        advice: 'They are tried again with the next change.',
      };
    }
  }

  /** Takes up what another studio saves, until the result is called. */
  watch(onChange: () => void): () => void {
    const look = () => {
      try {
        const value = this.#read();
        if (!this.#isWritable || violations(SettingsFile, value).length > 0) return;
        this.#adopt(value as SettingsFile);
      } catch {
        return; // Someone may be editing it. The next change sets it aside if it is still unreadable.
      }
      onChange();
    };
    const [folder, name] = [dirname(this.#path), basename(this.#path)];
    try {
      mkdirSync(folder, { recursive: true });
      // The folder is watched, since each save replaces the file.
      const watcher = watch(folder, { persistent: false }, (_, changed) => changed === name && look());
      watcher.on('error', () => watcher.close());
      return () => watcher.close();
    } catch {
      return () => undefined; // What another studio saves is then taken up with the next change.
    }
  }

  #save(): void {
    // No fsync: this thread also answers heartbeats.
    writeFileAtomic.sync(this.#path, `${JSON.stringify(this.#current, null, 2)}\n`, {
      mode: 0o600,
      fsync: false,
    });
    this.#unsaved = [];
    this.#saveProblem = undefined;
  }

  #read(): unknown {
    return parseJson(new TextDecoder().decode(readFileSync(this.#path)));
  }

  #adopt(saved: SettingsFile): void {
    this.#current = this.#unsaved.reduce(applied, saved);
  }

  #load(): void {
    if (!existsSync(this.#path)) return;
    let value: unknown;
    try {
      value = this.#read();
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
      this.#adopt(value as SettingsFile);
    }
  }

  #setAside(cause: Pick<Problem, 'detail' | 'violations'>): void {
    const aside = `${this.#path}.unreadable-${Date.now()}`;
    try {
      renameSync(this.#path, aside);
      this.#readProblem = {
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
    const advice = 'Changes last only until the studio closes.';
    this.#readProblem = { kind: 'internal', title, detail, advice };
  }
}
