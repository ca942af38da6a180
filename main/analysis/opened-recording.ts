import { requireReadable } from '../recording/disk-file.ts';
import type { Source } from '../recording/source.ts';
import { findSession, SessionView } from './queries/one-session.ts';
import { Recording, type RecordingOptions } from './recording.ts';

const KEPT_VIEWS = 8;

interface Reading {
  recording: Recording;
  /** Of the sessions that were asked for last, by when each opened. */
  views: Map<number, { view: SessionView; filled: Promise<void>; users: number }>;
}

/** A file that stays open for many calls. It is shown from its tables until they fail or findings are asked for. */
export class OpenedRecording {
  readonly #path: string;
  readonly #options: RecordingOptions & { signal: AbortSignal };
  readonly #quick: Promise<Reading>;
  #whole: Promise<Reading> | undefined;

  constructor(path: string, options: Omit<RecordingOptions, 'follow'> & { signal: AbortSignal }) {
    [this.#path, this.#options] = [path, options];
    this.#quick = this.#read(true);
  }

  /** `work` may be run twice. `sessionOf` gives one session as a source, or without an id all of them. */
  async use<Result>(
    work: (recording: Recording, sessionOf: (id?: string) => Promise<Source>) => Result | Promise<Result>,
    { needsFindings = false }: { needsFindings?: boolean } = {},
  ): Promise<Result> {
    const quick = await this.#quick;
    const { isFromTables, hasFaultyTables } = quick.recording;
    if (isFromTables && (needsFindings || hasFaultyTables)) this.#whole ??= this.#read(false);
    const reading = await (this.#whole ?? quick);
    const used: { users: number }[] = [];
    try {
      await requireReadable(reading.recording.source);
      return await work(reading.recording, (id) => this.#sessionOf(reading, id, used));
    } catch (error) {
      if (reading === quick && isFromTables && quick.recording.hasFaultyTables) return await this.use(work);
      throw error;
    } finally {
      for (const each of used) each.users -= 1;
    }
  }

  async close(): Promise<void> {
    for (const result of await Promise.allSettled([this.#quick, this.#whole ?? Promise.resolve(undefined)])) {
      const reading = result.status === 'fulfilled' ? result.value : undefined;
      for (const { view } of reading?.views.values() ?? []) view.close();
      await reading?.recording.close();
    }
  }

  async #read(usesTables: boolean): Promise<Reading> {
    const recording = await Recording.open(this.#path, { ...this.#options, usesTables });
    await recording.read.catch(async (error: unknown) => {
      await recording.close();
      throw error;
    });
    return { recording, views: new Map() };
  }

  async #sessionOf(
    { recording: { source }, views }: Reading,
    id: string | undefined,
    used: { users: number }[],
  ) {
    const session = id === undefined ? undefined : findSession(source, id);
    if (!session || source.fold.sessions.length === 1) return source;
    let entry = views.get(session.openedNs);
    if (!entry) {
      const view = new SessionView(source, session);
      entry = { view, filled: SessionView.catchUp([view], this.#options.signal), users: 0 };
    }
    views.delete(session.openedNs);
    views.set(session.openedNs, entry);
    entry.users += 1;
    used.push(entry);
    for (const [key, { view, users }] of views) {
      if (views.size <= KEPT_VIEWS || users > 0) continue;
      views.delete(key);
      view.close();
    }
    await entry.filled;
    return entry.view.source;
  }
}
