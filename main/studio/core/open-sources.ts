import { EventEmitter } from 'node:events';
import type { SourceInfo } from '#shared/api/engine.ts';
import { distinguish } from '#shared/base/distinguish.ts';
import { ProblemError, toProblem, type Problem } from '#shared/base/problem.ts';
import type { Marker } from '#shared/data/marker.ts';
import { Markers, type Clip } from '../../library/markers.ts';
import type { OpenSource } from '../../sources/open-source.ts';

interface Opened {
  source: OpenSource;
  timeline: string;
  /** Absent until the source's evidence id is known. */
  marks?: { key: string; evidenceId: string; file: Markers; list: Marker[]; problem?: Problem };
}

interface Events {
  /** A source has come, gone or changed its timeline. */
  rearranged: [];
  /** A source is no longer listed, and is about to be closed. */
  unlisted: [];
  /** Without topics, only time has passed. */
  grew: [id: string, topics: string[]];
}

/** Ends what depends on a source that has been unlisted. `closed` settles once the source itself has ended. */
type RemovalHook = (source: OpenSource, closed: Promise<void>) => Promise<void> | void;

type Kind<Source> = abstract new (...args: never[]) => Source;

/** The open sources in the order of their tabs, each with its timeline and its markers. */
export class OpenSources extends EventEmitter<Events> {
  readonly #home: string;
  readonly #onChange: () => void;
  readonly #opened = new Map<string, Opened>();
  readonly #removalHooks: RemovalHook[] = [];
  #markersSaved = Promise.resolve();

  constructor(home: string, onChange: () => void) {
    super();
    this.#home = home;
    this.#onChange = onChange;
  }

  get all(): OpenSource[] {
    return [...this.#opened.values()].map(({ source }) => source);
  }

  ofKind<Source extends OpenSource>(kind: Kind<Source>): Source[] {
    return this.all.filter((source): source is Source => source instanceof kind);
  }

  /** Tabs of one name are told apart. A tap's agents have their own chooser. */
  get infos(): SourceInfo[] {
    const infos = [...this.#opened].map(([id, { source, timeline, marks }]) => ({
      ...source.info,
      id,
      timeline,
      markers: shownMarkers(source, marks?.list ?? []),
      markersProblem: marks?.problem,
    }));
    const tabs = infos.filter(({ tap }) => !tap);
    const names = distinguish(
      tabs.map(({ id, name }) => ({ name, qualifiers: this.get(id).qualifiers ?? [] })),
    );
    for (const [at, tab] of tabs.entries()) tab.name = names[at] ?? tab.name;
    return infos;
  }

  find(id: string): OpenSource | undefined {
    return this.#opened.get(id)?.source;
  }

  get(id: string): OpenSource {
    return this.#get(id).source;
  }

  add(source: OpenSource): void {
    this.#opened.set(source.id, { source, timeline: source.id });
    this.emit('rearranged');
  }

  onRemoval(hook: RemovalHook): void {
    this.#removalHooks.push(hook);
  }

  async remove(source: OpenSource): Promise<void> {
    source.requireClosable?.();
    this.#opened.delete(source.id);
    this.emit('rearranged');
    this.emit('unlisted');
    this.#onChange();
    const closed = source.close();
    await Promise.all([closed, ...this.#removalHooks.map(async (hook) => hook(source, closed))]);
  }

  async removeAll(sources: OpenSource[]): Promise<void> {
    await Promise.all(sources.map((source) => this.remove(source)));
  }

  shareTimeline(id: string, withId: string): void {
    this.#get(id).timeline = this.#get(withId).timeline;
    this.emit('rearranged');
  }

  identify(id: string, evidenceId: string, clip?: Clip): void {
    const opened = this.#get(id);
    const key = `${evidenceId}/${clip?.toNs ?? ''}`;
    if (opened.marks?.key === key) return;
    opened.marks = {
      key,
      evidenceId,
      file: new Markers(this.#home, evidenceId, clip),
      list: opened.marks?.list ?? [],
    };
    void this.#readMarkers([opened]);
  }

  evidenceIdOf(id: string): string | undefined {
    return this.#get(id).marks?.evidenceId;
  }

  markersOf(id: string): Marker[] {
    return this.#get(id).marks?.list ?? [];
  }

  /** Clips of one recording share a file of markers, so every source reads its own again. */
  async changeMarkers(id: string, change: (markers: Markers) => Promise<void>): Promise<void> {
    const { marks } = this.#get(id);
    if (!marks)
      throw new ProblemError({
        kind: 'invalid-input',
        title: 'Too little of the file has been read to mark it',
      });
    // Changes keep their order, which waiting for the lock would not ensure.
    const changed = this.#markersSaved
      .then(() => change(marks.file))
      .then(() => this.#readMarkers([...this.#opened.values()]));
    this.#markersSaved = changed.catch(() => undefined);
    await changed;
  }

  /** Resolves once every change of markers so far has ended. */
  get markersSaved(): Promise<void> {
    return this.#markersSaved;
  }

  async #readMarkers(opened: Opened[]): Promise<void> {
    await Promise.all(opened.map(readAgain));
    this.#onChange();
  }

  #get(id: string): Opened {
    const opened = this.#opened.get(id);
    if (!opened) throw new ProblemError({ kind: 'invalid-input', title: 'That source has been closed' });
    return opened;
  }
}

/** A file that is narrowed to a session shows that one's markers, and those of no session that fall in its time. */
function shownMarkers({ info }: OpenSource, markers: Marker[]): Marker[] {
  const shown = info.file?.sessions?.shown;
  if (!shown) return markers;
  return markers.filter(({ session, timeNs }) =>
    session === undefined ? timeNs >= shown.fromNs && timeNs <= shown.toNs : session === shown.ref,
  );
}

async function readAgain({ marks }: Opened): Promise<void> {
  if (!marks) return;
  try {
    marks.list = await marks.file.list();
  } catch (error) {
    marks.problem = toProblem(error);
  }
}
