import type { SourceInfo } from '#shared/api/engine.ts';
import type { Marker } from '#shared/api/recordings.ts';
import { distinguish } from '#shared/base/distinguish.ts';
import { ProblemError, toProblem, type Problem } from '#shared/base/problem.ts';
import { Markers, type Clip } from '../../library/markers.ts';
import type { OpenSource } from '../../sources/open-source.ts';

interface Opened {
  source: OpenSource;
  timeline: string;
  /** Absent until it is known what the source's markers are filed under. */
  marks?: { key: string; file: Markers; list: Marker[]; problem?: Problem };
}

/** The open sources in the order of their tabs, each with its timeline and its markers. */
export class OpenSources {
  readonly #home: string;
  readonly #onRearranged: () => void;
  readonly #onClosed: () => void;
  readonly #onMarkers: () => void;
  readonly #opened = new Map<string, Opened>();
  #changed = Promise.resolve();

  /** `onRearranged` is called when a source comes, goes or changes its timeline, and `onClosed` too when it goes. */
  constructor(home: string, onRearranged: () => void, onClosed: () => void, onMarkers: () => void) {
    this.#home = home;
    this.#onRearranged = onRearranged;
    this.#onClosed = onClosed;
    this.#onMarkers = onMarkers;
  }

  get all(): OpenSource[] {
    return [...this.#opened.values()].map(({ source }) => source);
  }

  /** Tabs of one name are told apart. A tap's agents have their own chooser. */
  get infos(): SourceInfo[] {
    const infos = [...this.#opened].map(([id, { source, timeline, marks }]) => ({
      ...source.info,
      id,
      timeline,
      markers: marks?.list ?? [],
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
    this.#onRearranged();
  }

  delete(id: string): void {
    this.#opened.delete(id);
    this.#onRearranged();
    this.#onClosed();
  }

  shareTimeline(id: string, withId: string): void {
    this.#get(id).timeline = this.#get(withId).timeline;
    this.#onRearranged();
  }

  identify(id: string, evidenceId: string, clip?: Clip): void {
    const opened = this.#get(id);
    const key = `${evidenceId}/${clip?.toNs ?? ''}`;
    if (opened.marks?.key === key) return;
    opened.marks = { key, file: new Markers(this.#home, evidenceId, clip), list: opened.marks?.list ?? [] };
    void this.#readMarkers([opened]);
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
    const changed = this.#changed
      .then(() => change(marks.file))
      .then(() => this.#readMarkers([...this.#opened.values()]));
    this.#changed = changed.catch(() => undefined);
    await changed;
  }

  /** Resolves once every change of markers so far has ended. */
  get markersSaved(): Promise<void> {
    return this.#changed;
  }

  async #readMarkers(opened: Opened[]): Promise<void> {
    await Promise.all(opened.map(readAgain));
    this.#onMarkers();
  }

  #get(id: string): Opened {
    const opened = this.#opened.get(id);
    if (!opened) throw new ProblemError({ kind: 'invalid-input', title: 'That source has been closed' });
    return opened;
  }
}

async function readAgain({ marks }: Opened): Promise<void> {
  if (!marks) return;
  try {
    marks.list = await marks.file.list();
  } catch (error) {
    marks.problem = toProblem(error);
  }
}
