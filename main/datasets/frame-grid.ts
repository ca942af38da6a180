// The evenly spaced frames of an episode, and which sample of each channel had come by each.
import { formatDuration, formatTime } from '#shared/base/format.ts';
import { inFigures } from '#shared/base/limits.ts';
import { STOP_CAUSES } from '#shared/data/drive-events.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import { countAtMost } from '#shared/tables/table.ts';
import { startPlotNs, type FileRun } from '../analysis/runs/file-runs.ts';
import type { ActionSample } from './run-inputs.ts';

/** A tick's length in nanoseconds is rounded, so a tick this much after a frame still counts for it. */
const TICK_TOLERANCE_NS = 1e5;
const GRIP_FOLLOWS_NS = 0.5e9;
/** Beyond this, LeRobot's 32-bit timestamps are too coarse for its own check of them. */
const LONGEST_EPISODE_NS = 1000e9;

/** An episode that cannot go into a dataset. The others still can. */
export class LeftOut extends Error {}

export interface Stamp extends Pick<ActionSample, 'timeNs' | 'plotNs' | 'end' | 'isClamped'> {
  /** Its number in its channel. */
  index: number;
}

export interface Stream {
  channel: string;
  /** A `held` command stays in force until the next. The episode is cut to where there is a `command`. */
  role: 'observation' | 'command' | 'held';
  /** From the last before the episode. */
  stamps: Stamp[];
}

/** Whether a fault ended the drive within the episode. */
function isBrokenOff({ source }: FileRun, { fromNs, toNs }: TimeRange): boolean {
  const drive = source.fold.operator.drives.at(toNs);
  if (!drive || drive.toNs <= fromNs || drive.toNs >= toNs) return false;
  return Object.entries(STOP_CAUSES).some(([cause, { isFault }]) => cause === drive.cause && isFault);
}

/** Streaming goes by when a sample arrived. Lockstep goes by the world's clock. */
export class FrameGrid {
  readonly length: number;
  readonly #fps: number;
  readonly #isLockstep: boolean;
  /** Where the episode begins, and where its first frame lies. */
  readonly #beginNs: number;
  readonly #startNs: number;
  /** From the grid's axis to that of plots. */
  readonly #shiftNs: number;
  readonly #streams: Stream[];
  readonly #grips: Stamp[];

  constructor(run: FileRun, episode: TimeRange, streams: Stream[], fps: number) {
    const { fromNs, toNs } = episode;
    [this.#fps, this.#streams, this.#isLockstep] = [fps, streams, run.session?.facts.mode === 'lockstep'];
    this.#grips = streams.flatMap(({ role, stamps }) => (role === 'held' ? stamps : []));
    this.#shiftNs = this.#isLockstep ? 0 : startPlotNs(run, fromNs) - fromNs;
    this.#beginNs = startPlotNs(run, fromNs) - this.#shiftNs;
    this.#startNs = Math.max(this.#beginNs, ...streams.map((stream) => this.#startOf(stream)));
    // A drive that a fault ended has not had its last command, so what follows is a hole.
    const commandEnds = isBrokenOff(run, episode) ? [] : streams.map((stream) => this.#endOf(stream));
    this.length = this.#countFramesUntil(Math.min(startPlotNs(run, toNs) - this.#shiftNs, ...commandEnds));
  }

  /** For each frame, the stream's last sample by then. */
  pick({ stamps }: Stream): Stamp[] {
    const tolerance = this.#isLockstep ? TICK_TOLERANCE_NS : 0;
    const placeAt = (at: number) => this.#placeOf(stamps[at] as Stamp);
    return Array.from({ length: this.length }, (_, frame) => {
      const count = countAtMost(stamps.length, placeAt, this.#timeOf(frame) + tolerance);
      return stamps[Math.max(0, count - 1)] as Stamp;
    });
  }

  /** How long before a frame a sample was captured. */
  ageNs(frame: number, { plotNs }: Stamp): number {
    const ageNs = this.#timeOf(frame) + this.#shiftNs - plotNs;
    return ageNs > (this.#isLockstep ? TICK_TOLERANCE_NS : 0) ? ageNs : 0;
  }

  /** Where each frame lies in the source. In lockstep that is when the last of its samples came. */
  sourceTimes(picks: Stamp[][]): number[] {
    return Array.from({ length: this.length }, (_, frame) =>
      this.#isLockstep
        ? Math.max(...picks.map((stamps) => stamps[frame]?.timeNs ?? 0))
        : Math.round(this.#timeOf(frame)),
    );
  }

  /** Throws if any stream is silent for longer than this. */
  requireNoHole(maxGapNs: number): void {
    const lastNs = this.#timeOf(this.length - 1);
    const firstCommandNs = Math.max(
      this.#beginNs,
      ...this.#streams.flatMap(({ role, stamps: [first] }) =>
        role === 'command' && first ? this.#placeOf(first) : [],
      ),
    );
    let longest = { lengthNs: maxGapNs, channel: '', timeNs: 0 };
    for (const { channel, role, stamps } of this.#streams) {
      let [sinceNs, timeNs] = [firstCommandNs, stamps[0]?.timeNs ?? 0];
      for (const stamp of role === 'held' ? [] : [...stamps, undefined]) {
        const untilNs = Math.min(lastNs, stamp ? this.#placeOf(stamp) : Infinity);
        const isInside = role === 'command' ? untilNs > this.#startNs : untilNs >= this.#startNs;
        if (isInside && untilNs - sinceNs > longest.lengthNs)
          longest = { lengthNs: untilNs - sinceNs, channel, timeNs };
        if (stamp) [sinceNs, timeNs] = [this.#lapseOf(stamp), stamp.timeNs];
      }
    }
    const { lengthNs, channel, timeNs } = longest;
    if (channel)
      throw new LeftOut(`“${channel}” has a hole of ${formatDuration(lengthNs)} at ${formatTime(timeNs)}`);
  }

  get #periodNs(): number {
    return 1e9 / this.#fps;
  }

  /** No frame lies before a stream's first sample. */
  #startOf({ channel, role, stamps }: Stream): number {
    const [first, second] = stamps;
    if (!first) throw new LeftOut(`“${channel}” has nothing in it`);
    // A command from before the episode that had lapsed by then is not its first.
    const hasLapsed = role === 'command' && this.#lapseOf(first) + this.#periodNs < this.#beginNs;
    return this.#placeOf(hasLapsed && second ? second : first);
  }

  /** Only commands end an episode, and the last has a frame at least. */
  #endOf({ role, stamps }: Stream): number {
    const last = stamps.at(-1);
    if (role !== 'command' || !last) return Infinity;
    return Math.max(this.#lapseOf(last), this.#placeOf(last) + this.#periodNs);
  }

  #countFramesUntil(endNs: number): number {
    const spanNs = endNs - this.#startNs;
    const count = Math.ceil((spanNs - TICK_TOLERANCE_NS) / this.#periodNs);
    if (!(count > 0)) throw new LeftOut('no action was sent while its observations came');
    if (spanNs > LONGEST_EPISODE_NS)
      throw new LeftOut(`it is longer than ${inFigures(LONGEST_EPISODE_NS / 1e9)} s`);
    return count;
  }

  #timeOf(frame: number): number {
    return this.#startNs + (frame * 1e9) / this.#fps;
  }

  #placeOf({ timeNs, plotNs }: Pick<Stamp, 'timeNs' | 'plotNs'>): number {
    return this.#isLockstep ? plotNs : timeNs;
  }

  /** An action counts for as long as it is under way, and while the arm then waits for its gripper. */
  #lapseOf(stamp: Stamp): number {
    if (!stamp.end) return this.#placeOf(stamp);
    let lapseNs = this.#placeOf(stamp.end);
    for (const grip of this.#grips)
      if (grip.end && this.#placeOf(grip) - lapseNs < GRIP_FOLLOWS_NS)
        lapseNs = Math.max(lapseNs, this.#placeOf(grip.end));
    return lapseNs;
  }
}
