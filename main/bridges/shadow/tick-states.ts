import type { Announcement, Observation, Playback } from './original.ts';

/** What a lockstep world showed after one advance, or after a reset. */
export interface TickState {
  stampNs: number;
  tick: number;
  isReset: boolean;
  frames: Observation[];
  events: Announcement[];
  /** In a recording, where the next one begins. */
  untilNs: number;
}

/** Cuts a lockstep playback into its states. */
export class TickStates {
  /** Set once the last state has been read. */
  #isOver = false;
  readonly #playback: Playback;
  /** A live world's state is whole once these have their frames. A recording's lasts until the next begins. */
  readonly #awaitedChannels: string[] | undefined;
  readonly #whole: TickState[] = [];
  #newest: TickState | undefined;
  #isNewestWhole = false;
  /** Frames that came after their state was whole, and events that await theirs. */
  #late: Observation[] = [];
  #events: Announcement[] = [];
  #isResetAnnounced = false;

  constructor(playback: Playback, awaitedChannels: string[] | undefined) {
    [this.#playback, this.#awaitedChannels] = [playback, awaitedChannels];
    const frames = playback.present.toSorted((a, b) => a.frame.ts_mono_ns - b.frame.ts_mono_ns);
    const last = frames.at(-1);
    if (!last) return;
    this.#begin(last, false).frames.push(...frames);
    if (awaitedChannels) this.#finish(Infinity);
  }

  get isOver(): boolean {
    return this.peek() === undefined && this.#isOver;
  }

  peek(): TickState | undefined {
    while (this.#whole.length === 0 && !this.#isOver) {
      const happening = this.#playback.next(Infinity);
      if (happening === 'nothing yet') break;
      if (happening === 'over') {
        this.#finish(Infinity);
        this.#isOver = true;
      } else if (happening.kind === 'frame') this.#add(happening);
      else if (happening.kind === 'event' && happening.event !== 'world_resetting')
        this.#events.push(happening);
      else if (happening.kind !== 'setpoint') this.#isResetAnnounced = true;
    }
    return this.#whole[0];
  }

  take(): TickState | undefined {
    this.peek();
    return this.#whole.shift();
  }

  #add(observation: Observation): void {
    const { frame, channel, timeNs } = observation;
    let state = this.#newest;
    // The clock stands still at a reset, and the tick may too (AWP-TIM-013).
    const isReset =
      frame.ts_mono_ns === state?.stampNs &&
      ((frame.tick ?? state.tick) !== state.tick ||
        (this.#isResetAnnounced && state.frames.some((each) => each.channel === channel)));
    if (!state || isReset || frame.ts_mono_ns > state.stampNs) {
      this.#finish(timeNs);
      state = this.#begin(observation, isReset);
    }
    if (this.#isNewestWhole) {
      this.#late = [
        ...this.#late.filter((each) => !observation.isKeyframe || each.channel !== channel),
        observation,
      ];
      return;
    }
    const { frames, stampNs } = state;
    frames.push(observation);
    const hasCome = (name: string) =>
      frames.some((each) => each.channel === name && each.frame.ts_mono_ns === stampNs);
    if (this.#awaitedChannels?.every(hasCome)) this.#finish(Infinity);
  }

  #begin({ frame: { ts_mono_ns: stampNs, tick = 0 } }: Observation, isReset: boolean): TickState {
    [this.#isNewestWhole, this.#isResetAnnounced] = [false, false];
    const frames = this.#late.splice(0);
    return (this.#newest = { stampNs, tick, isReset, frames, events: [], untilNs: Infinity });
  }

  #finish(untilNs: number): void {
    const state = this.#newest;
    if (!state || this.#isNewestWhole) return;
    const isDue = ({ stampNs }: Announcement) => stampNs <= state.stampNs;
    this.#whole.push({ ...state, untilNs, events: this.#events.filter(isDue) });
    this.#events = this.#events.filter((event) => !isDue(event));
    this.#isNewestWhole = true;
  }
}
