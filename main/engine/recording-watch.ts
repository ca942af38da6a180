import { isDeepStrictEqual } from 'node:util';
import type { RecordingFault } from '#shared/api/engine.ts';
import type { Moment } from '#shared/api/queries.ts';
import type { Recorder } from './recorder.ts';

const INTERVAL_MS = 1000;

/** Finds the recordings that the disk has failed, whether or not a window is looking at them. */
export class RecordingWatch {
  faults: RecordingFault[] = [];
  readonly #timer: NodeJS.Timeout;

  constructor(list: () => { name: string; recorder: Recorder }[], onChange: () => void) {
    this.#timer = setTimeout(() => void look(), INTERVAL_MS);
    const look = async () => {
      const answers = await Promise.allSettled(
        list().map(async ({ name, recorder }) => {
          const { storeProblem } = (await recorder.query('moment', {}, 'live', false)) as Moment;
          return storeProblem ? [{ name, problem: storeProblem }] : [];
        }),
      );
      // A recording that was closed meanwhile refuses the query.
      const faults = answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
      // A timer that has been cleared stays cleared.
      this.#timer.refresh();
      if (isDeepStrictEqual(faults, this.faults)) return;
      this.faults = faults;
      onChange();
    };
  }

  close(): void {
    clearTimeout(this.#timer);
  }
}
