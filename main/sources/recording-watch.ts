import { isDeepStrictEqual } from 'node:util';
import type { RecordingFault } from '#shared/api/engine.ts';
import type { Moment } from '#shared/model/moment.ts';
import { PausableInterval } from '../system/pausable-interval.ts';
import type { Recorder } from './recorder.ts';

const INTERVAL_MS = 1000;

export interface NamedRecorder {
  name: string;
  recorder: Recorder;
}

/** Finds the recordings that the disk has failed, whether or not a window is looking at them. */
export class RecordingWatch {
  faults: RecordingFault[] = [];
  readonly #list: () => NamedRecorder[];
  readonly #onChange: () => void;
  readonly #interval = new PausableInterval(INTERVAL_MS, () => void this.#check());
  #isChecking = false;

  constructor(list: () => NamedRecorder[], onChange: () => void) {
    [this.#list, this.#onChange] = [list, onChange];
  }

  /** Call it when a recording may have begun. */
  wake(): void {
    this.#interval.runIf(true);
  }

  close(): void {
    this.#interval.runIf(false);
  }

  async #check(): Promise<void> {
    if (this.#isChecking) return;
    this.#isChecking = true;
    const recordings = this.#list();
    this.#interval.runIf(recordings.length > 0);
    const answers = await Promise.allSettled(
      recordings.map(async ({ name, recorder }) => {
        const { storeProblem } = (await recorder.query('moment', {}, 'live', false)) as Moment;
        return storeProblem ? [{ name, problem: storeProblem }] : [];
      }),
    );
    this.#isChecking = false;
    // A recording that was closed meanwhile refuses the query.
    const faults = answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
    if (isDeepStrictEqual(faults, this.faults)) return;
    this.faults = faults;
    this.#onChange();
  }
}
