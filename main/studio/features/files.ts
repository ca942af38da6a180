import { randomUUID } from 'node:crypto';
import { appendFile, mkdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { FilesApi } from '#shared/api/engine.ts';
import { ProblemError, toProblem, type Problem } from '#shared/base/problem.ts';
import type { OpenSource } from '../../sources/open-source.ts';
import { nameOf, resolveAddress, shownAddress } from '../../system/file-address.ts';
import { ownedName } from '../../system/process-identity.ts';
import { scratchOf } from '../../system/scratch.ts';
import type { Core } from '../core/feature.ts';
import type { FileUpdate } from '../data/data-events.ts';
import { FileSource } from '../../sources/file/file-source.ts';

const MAX_RECENT_FILES = 12;
const MAX_FILES_AT_ONCE = 32;

type Needs = Pick<Core, 'home' | 'data' | 'sources' | 'settings' | 'changed'>;

/** Opens recordings and logs as sources, and remembers which. */
export class Files {
  readonly #core: Needs;
  readonly #uploads: string;
  /** Sources that are being replaced by a new reading of their file, which therefore has to stay. */
  readonly #replaced = new WeakSet<OpenSource>();
  /** What each was opened by. No window is told a signed URL, so only this can lead to its file again. */
  readonly #addresses = new WeakMap<OpenSource, string>();

  constructor(core: Needs) {
    this.#core = core;
    this.#uploads = join(scratchOf(core.home), ownedName());
    core.data.events.on('onFile', (id, news) => this.#receive(id, news));
    core.data.events.on('onFileFault', (id, problem) => this.#fail(id, problem));
    core.sources.onRemoval(async (source, closed) => {
      if (!(source instanceof FileSource) || this.#replaced.has(source)) return;
      await closed;
      await this.#discardUpload(source.status.path);
    });
  }

  get state() {
    return { recentFiles: this.#core.settings.current.recentFiles ?? [] };
  }

  api(): FilesApi {
    return {
      openFiles: (paths, beside) => this.open(paths, beside),
      upload: (uploadId, name, piece) => this.#upload(uploadId, name, piece),
      stopReading: (id) => this.#core.data.stopReading(id),
      showSession: (id, number) => this.#core.data.showSession(id, number),
      findSessions: (id, search) => this.#core.data.findSessions(id, search),
      forgetFile: (path) => this.#forget(path),
    };
  }

  /** Files that are opened together share a timeline, which is that of `besideId` if given. A file that is refused does not stop the others. */
  async open(paths: string[], besideId?: string): Promise<string[]> {
    if (paths.length > MAX_FILES_AT_ONCE)
      throw new ProblemError({
        kind: 'invalid-input',
        title: `At most ${MAX_FILES_AT_ONCE} files can be opened at once`,
      });
    const ids: string[] = [];
    const refusals: ProblemError[] = [];
    for (const path of paths.map((each) => resolveAddress(each))) {
      try {
        const id = await this.#openOne(path);
        ids.push(id);
        this.#core.sources.shareTimeline(id, besideId ?? ids[0] ?? id);
      } catch (error) {
        await this.#discardUpload(path);
        const problem = toProblem(error);
        const title = problem.title.includes(shownAddress(path))
          ? problem.title
          : `${nameOf(path)}: ${problem.title}`;
        refusals.push(new ProblemError({ ...problem, title }));
      }
    }
    this.#core.changed();
    if (refusals[0]) throw refusals[0];
    return ids;
  }

  async close(): Promise<void> {
    const { sources } = this.#core;
    await sources.removeAll(sources.ofKind(FileSource));
    await rm(this.#uploads, { recursive: true, force: true });
  }

  /** A browser cannot name a path, so it sends the file in pieces. Returns where the copy is. */
  async #upload(uploadId: string, name: string, piece: Uint8Array): Promise<string> {
    const harmless = (text: string) => text.replace(/[^\p{L}\p{N}_ .-]|^\./gu, '_').slice(-60) || '_';
    const folder = join(this.#uploads, harmless(uploadId));
    await mkdir(folder, { recursive: true });
    const path = join(folder, harmless(name));
    await appendFile(path, piece, { mode: 0o600 });
    return path;
  }

  #forget(path: string): void {
    this.#core.settings.update(({ recentFiles = [] }) => ({
      recentFiles: recentFiles.filter((recent) => recent.path !== path),
    }));
    this.#core.changed();
  }

  /** An upload is not redacted, so it goes as soon as nothing shows it. Any other file is left alone. */
  async #discardUpload(path: string): Promise<void> {
    if (dirname(dirname(path)) === this.#uploads) await rm(dirname(path), { recursive: true, force: true });
  }

  async #openOne(asked: string): Promise<string> {
    const { sources, data } = this.#core;
    const isUnread = ({ status: { phase } }: FileSource) => phase === 'failed' || phase === 'stopped';
    const files = sources.ofKind(FileSource);
    const same =
      files.find((file) => this.#addresses.get(file) === asked) ??
      files.find((file) => isUnread(file) && resolveAddress(file.status.path) === asked);
    const path = (same && this.#addresses.get(same)) ?? asked;
    if (same && isUnread(same)) {
      this.#replaced.add(same);
      await sources.remove(same);
    } else if (same) {
      return same.id;
    }
    const id = randomUUID();
    const { status, entry } = await data.open(id, path);
    const source = new FileSource(id, status, entry, data);
    this.#addresses.set(source, path);
    sources.add(source);
    return id;
  }

  #receive(id: string, { status, topics, evidenceId, clip }: FileUpdate): void {
    const { sources, changed } = this.#core;
    const source = sources.find(id);
    if (!(source instanceof FileSource)) return;
    if (source.status.phase === 'reading' && status.phase === 'read' && !status.isPrivate)
      this.#remember(status.path);
    source.status = status;
    if (evidenceId !== undefined) sources.identify(id, evidenceId, clip);
    changed();
    sources.emit('grew', id, topics);
  }

  #fail(id: string, problem: Problem): void {
    const source = this.#core.sources.find(id);
    if (!(source instanceof FileSource)) return;
    source.status = { ...source.status, phase: 'failed', isComplete: false, problem };
    this.#core.changed();
  }

  /** What is in the studio's home is listed by the library, or was uploaded. */
  #remember(path: string): void {
    if (['recordings', 'scratch'].some((folder) => path.startsWith(join(this.#core.home, folder)))) return;
    this.#core.settings.update(({ recentFiles = [] }) => {
      const others = recentFiles.filter((recent) => recent.path !== path);
      return {
        recentFiles: [{ path, openedAt: new Date().toISOString() }, ...others].slice(0, MAX_RECENT_FILES),
      };
    });
  }
}
