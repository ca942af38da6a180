import type { TeleopStatus } from '#shared/control/teleop/status.ts';
import type { EpisodeEnding } from '#shared/data/drive-events.ts';

type Mark = 'start' | EpisodeEnding;

/** Numbers a source's demonstrations, and counts those that are saved. */
export class Episodes {
  readonly #onMark: (episode: number, mark: Mark) => void;
  readonly #saved = { success: 0, failure: 0 };
  #number = 0;
  #lastMark: Mark | undefined;
  #lastSaved: { episode: number; mark: 'success' | 'failure' } | undefined;

  constructor(onMark: (episode: number, mark: Mark) => void) {
    this.#onMark = onMark;
  }

  get isOpen(): boolean {
    return this.#lastMark === 'start';
  }

  get status(): Pick<TeleopStatus, 'episode' | 'interruptedEpisode' | 'saved' | 'lastSaved'> {
    return {
      episode: this.isOpen ? this.#number : undefined,
      interruptedEpisode: this.#lastMark === 'interrupted' ? this.#number : undefined,
      saved: { successes: this.#saved.success, failures: this.#saved.failure },
      lastSaved: this.#lastSaved?.episode,
    };
  }

  /** A mark that does not apply, such as a second `start`, is ignored. */
  mark(mark: Mark | 'redo'): void {
    if (mark === 'redo') this.#redo();
    else if ((mark === 'start') !== this.isOpen) this.#take(mark);
  }

  #take(mark: Mark): void {
    this.#lastMark = mark;
    if (mark === 'start') this.#number++;
    if (mark === 'success' || mark === 'failure') {
      this.#saved[mark]++;
      this.#lastSaved = { episode: this.#number, mark };
    }
    this.#onMark(this.#number, mark);
  }

  /** Only once for each saved episode, so that a button that bounces cannot discard the ones before. */
  #redo(): void {
    const last = this.#lastSaved;
    if (!last || this.isOpen) return;
    this.#lastSaved = undefined;
    this.#saved[last.mark]--;
    this.#onMark(last.episode, 'discard');
  }
}
