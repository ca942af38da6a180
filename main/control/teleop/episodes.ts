import type { TeleopStatus } from '#shared/control/teleop/status.ts';
import type { EpisodeEnding } from '#shared/data/drive-events.ts';
import type { Outcome } from '#shared/episodes/episode.ts';

/** What the episode list has made of episodes: by its number for one that was marked here, and else by its id. */
export type Labels = ReadonlyMap<number | string, Outcome>;

type Mark = 'start' | EpisodeEnding;

/** Numbers a source's demonstrations, and counts those that are saved. */
export class Episodes {
  readonly #onMark: (episode: number, mark: Mark) => void;
  readonly #saved = new Map<number, Outcome>();
  #labels: Labels = new Map();
  #number = 0;
  #lastMark: Mark | undefined;
  #lastSaved: number | undefined;

  constructor(onMark: (episode: number, mark: Mark) => void) {
    this.#onMark = onMark;
  }

  get isOpen(): boolean {
    return this.#lastMark === 'start';
  }

  get status(): Pick<TeleopStatus, 'episode' | 'interruptedEpisode' | 'saved' | 'lastSaved'> {
    const outcomes = [...new Map([...this.#saved, ...this.#labels]).values()];
    const count = (wanted: Outcome) => outcomes.filter((outcome) => outcome === wanted).length;
    return {
      episode: this.isOpen ? this.#number : undefined,
      interruptedEpisode: this.#lastMark === 'interrupted' ? this.#number : undefined,
      saved: { successes: count('success'), failures: count('failure') },
      lastSaved: this.#redoable,
    };
  }

  /** A mark that does not apply, such as a second `start`, is ignored. */
  mark(mark: Mark | 'redo'): void {
    if (mark === 'redo') this.#redo();
    else if ((mark === 'start') !== this.isOpen) this.#take(mark);
  }

  relabel(labels: Labels): void {
    this.#labels = labels;
  }

  /** A label from the list goes before any mark, so a redo would not discard such an episode. */
  get #redoable(): number | undefined {
    return this.#lastSaved !== undefined && this.#labels.has(this.#lastSaved) ? undefined : this.#lastSaved;
  }

  #take(mark: Mark): void {
    this.#lastMark = mark;
    if (mark === 'start') this.#number++;
    if (mark === 'success' || mark === 'failure') {
      this.#saved.set(this.#number, mark);
      this.#lastSaved = this.#number;
    }
    this.#onMark(this.#number, mark);
  }

  /** Only once for each saved episode, so that a button that bounces cannot discard the ones before. */
  #redo(): void {
    const last = this.#redoable;
    if (last === undefined || this.isOpen) return;
    this.#lastSaved = undefined;
    this.#saved.delete(last);
    this.#onMark(last, 'discard');
  }
}
