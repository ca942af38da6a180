// Everything a panel or a command may ask of a source. Times are nanoseconds since the source began.
import type { ActionPhase } from '../awp/action-reducer.ts';
import type { Frame } from '../awp/frames.ts';
import type { WorldManifest } from '../awp/schemas/manifest.ts';
import type { Figure } from '../codecs/kinds/figures.ts';
import type { FrameInParent } from '../codecs/kinds/transforms.ts';
import type { VideoCodec, VideoHold, VideoPacket } from '../codecs/kinds/video.ts';
import type { StudioRecord } from '../data/records.ts';
import type { RobotBinding } from '../data/robot-binding.ts';
import type { TimeRange } from '../data/time-range.ts';
import type { Derivation } from '../expressions/derivations.ts';
import type { Mistake } from '../expressions/error.ts';
import type { Inspection, Typing } from '../expressions/inspection.ts';
import type { Span } from '../expressions/spans.ts';
import type { ActionView } from '../model/action-view.ts';
import type { FindingGroup } from '../model/finding.ts';
import type { ManifestChange } from '../model/manifest-changes.ts';
import type { EventView, HealthSecond, Moment } from '../model/moment.ts';
import type { ActionRef, Basis, Extent, Lanes, Place, StepUnit } from '../model/timeline.ts';
import type { Content } from '../reasoning/content.ts';
import type { ListedThought, Thought } from '../reasoning/thought.ts';
import type { ScreenMark, ScreenStep } from '../screen/mark.ts';

/** A position in a source; `live` is its end. */
export type Cursor = number | 'live';

export interface ChannelStats {
  channel: string;
  frames: number;
  /** Frames that the world numbered and that never came. */
  gaps: number;
  measuredHz: number;
  /** Since the newest frame was captured. */
  ageNs?: number;
  /** Set while that frame is a delta: the age of the keyframe that viewers hold in its place. */
  keyframeAgeNs?: number;
  /** Set if only this hash is known of the newest frame's payload. */
  missingSha256?: string;
}

/** Names a frame well enough to cite it as the basis of an action. */
export interface FrameStamp {
  channel: string;
  sessionId: string;
  ts_mono_ns: number;
  /** `ts_mono_ns` as a time of this source; in lockstep, the arrival. */
  captureNs: number;
}

export interface FrameView extends FrameStamp {
  timeNs: number;
  plotNs: number;
  frame: Frame;
  /** Set if only this hash is known of the payload. Viewers are never given such a frame. */
  missingSha256?: string;
  /** AWP defines no encoding for deltas, so such a frame cannot be decoded. */
  isDelta?: true;
}

/** How far a decoder has got in a video. */
interface VideoPlace {
  /** The keyframe that it began at, and the last message that it was fed. */
  keyNs: number;
  fedNs: number;
  /** The `order` of the packet whose picture is shown. */
  order: number;
}

export interface VideoPicture extends FrameStamp, VideoPlace {
  timeNs: number;
  plotNs: number;
  seq: number;
  format: { codec: VideoCodec; codecString: string; width: number; height: number };
  /** They begin with the keyframe, unless it `goesOn` from what was decoded. */
  packets: VideoPacket[];
  goesOn: boolean;
  /** A decoder would wait for more packets, and there are none. */
  needsFlush: boolean;
}

export interface VideoView {
  /** Set if the frame at the cursor cannot be decoded. `picture` is then the last that can, if there is one. */
  hold?: VideoHold;
  picture?: VideoPicture;
}

export interface SignalRef {
  channel: string;
  /** A JSON pointer into the channel's payload. */
  path: string;
}

/** An expression, or one element of it. The rest is as the expression was described when it was added. */
export interface DerivedRef {
  expression: string;
  element?: number;
  elementName?: string;
  unit?: string;
  channel: string;
}

export type PlotLine = SignalRef | DerivedRef;

export interface PairsView {
  /** Packed x, y. NaN breaks the curve. */
  points: Float64Array;
  cursor?: [x: number, y: number];
  mistake?: Mistake;
}

export interface SignalView {
  /** Plot times and values, thinned to the extremes of each column. NaN breaks the line. */
  plotNs: Float64Array;
  values: Float64Array;
  /** Where the path holds text or a boolean: each value, from the plot time at which it began. */
  states: { plotNs: number; label: string }[];
  /** The last frame in view that had come by the cursor, and the number in it. */
  newest?: FrameStamp;
  newestValue?: number;
  /** Why a derived line has no samples. */
  mistake?: Mistake;
}

export type WireShow = 'all' | 'control' | 'actions' | 'errors' | 'frames' | 'heartbeats';

export interface WireRecordRow {
  kind: 'record';
  timeNs: number;
  author: StudioRecord['author'];
  type: 'request' | 'result' | 'error' | 'notification' | 'invalid' | 'frame' | 'connection' | 'studio';
  /** The method (a reply takes its request's), the channel or the event. */
  title: string;
  summary: string;
  bytes: number;
  isFault: boolean;
  actionId?: string;
  /** The other half of a request and its reply. */
  pairNs?: number;
  inRun: boolean;
}

interface WireRunRow {
  kind: 'run';
  /** The record that the run follows, or −1. It identifies the run. */
  afterNs: number;
  frames: number;
  heartbeats: number;
  isExpanded: boolean;
}

export type WireRow = WireRecordRow | WireRunRow;

/** Each query takes these arguments and a cursor, and sees nothing after the cursor. */
interface Queries {
  moment(args: object): Moment;
  /** The manifest in force, and how it differs from that of the session before. */
  manifest(args: object): { manifest: WorldManifest; changes: ManifestChange[] } | undefined;
  channels(args: object): ChannelStats[];
  /**
   * The newest frame of a channel, or `held` if that is still the one at `heldNs`. Unless `withDeltas`, the last
   * keyframe stands in for a delta, where there is one.
   */
  frame(args: { channel: string; heldNs?: number; withDeltas?: boolean }): FrameView | 'held' | undefined;
  /**
   * What to decode for a video's picture, less what is `decoded` already. With B-frames it looks a few frames past the
   * cursor, or while the source `awaitsMore` lags by those that have not come. `codec` is the user's own choice.
   */
  video(args: {
    channel: string;
    codec?: string;
    decoded?: VideoPlace & { isFlushed: boolean };
    awaitsMore?: boolean;
    /** How many packets to add to those that it takes. */
    spare?: number;
  }): VideoView | undefined;
  /** The last `limit` frames that arrived after `afterNs`, oldest first. */
  frames(args: { channel: string; afterNs?: number; limit: number }): FrameView[];
  /**
   * Each moving frame's transform: the newest, however old, or that of another frame's `capture`, interpolated.
   * `newest` is the last message of transforms, and `fault` what is wrong with it.
   */
  transforms(args: { capture?: Pick<FrameView, 'timeNs' | 'ts_mono_ns'> & { stampNs?: number } }): {
    transforms: FrameInParent[];
    newest?: FrameStamp;
    fault?: string;
    /** False while older messages are still being read; ask again. */
    isComplete: boolean;
  };
  /** The robots that the source carries, wherever the cursor is. */
  robots(args: object): RobotBinding[];
  /** The figures that a channel shows, or `held` if they are those of `heldKey`. */
  figures(args: { channel: string; heldKey?: string }): {
    key: string;
    figures: Figure[] | 'held';
    faults: string[];
    isComplete: boolean;
  };
  /**
   * A 3-vector of a channel over the last `spanNs` of plot time, as packed x, y, z. With a `fixedFrame`, each point is
   * put into that by the transforms of its own time, or left out. `frame` is for values that name none.
   */
  trail(args: SignalRef & { spanNs: number; frame?: string; fixedFrame?: string }): Float64Array;
  /**
   * Signals over `spanNs` of plot time up to `toNs`; without that, up to the cursor but not from before 0. Without
   * a span it is the whole source. What came after the cursor is left out unless it `looksAhead`.
   */
  signals(args: {
    signals: PlotLine[];
    spanNs?: number;
    toNs?: number;
    columns: number;
    looksAhead?: boolean;
  }): {
    fromNs: number;
    toNs: number;
    cursorNs: number;
    signals: SignalView[];
    /** False while older frames are still being read; ask again. */
    isComplete: boolean;
  };
  /** Each line against `x`, over `spanNs` of plot time up to the cursor, or over all of it. */
  pairs(args: { x: PlotLine; lines: PlotLine[]; spanNs?: number; looksAhead?: boolean }): {
    curves: PairsView[];
    isComplete: boolean;
  };
  /** Checks an expression against the whole source. */
  expression(args: Typing): Inspection;
  derivations(args: { plotted: SignalRef[] }): Derivation[];
  /** Where a condition holds, in the whole source. */
  watch(args: { expression: string; view?: TimeRange & { columns: number }; aroundNs?: number }): {
    /** How many times it holds, and how many of those began by `aroundNs`, and whether it holds then. */
    count: number;
    begun: number;
    isHolding?: boolean;
    spans: Span[];
    /** When it began to hold: before `aroundNs`, after it, and for the last time that no late frame can undo. */
    previousNs?: number;
    nextNs?: number;
    settledNs?: number;
    mistake?: Mistake;
    isComplete: boolean;
  };
  /**
   * The last `limit` actions, oldest first, and how many there are. With `onlyOpen`, of those that have not ended.
   * Params may be large, so in these two and in `basis` they are empty unless asked for.
   */
  actions(args: { limit: number; onlyOpen?: boolean; withParams?: boolean }): {
    total: number;
    actions: ActionView[];
  };
  action(args: { submittedNs: number; withParams?: boolean }): ActionView | undefined;
  /** The agent's calls, notes and logs, but not the steps that they are part of. These four see past the cursor. */
  thoughtsInView(args: TimeRange & { columns: number }): Thought[];
  /** The last `limit` that had begun by a time, and the numbers that the agent had last noted. */
  thoughts(args: { atNs: number; limit: number }): {
    total: number;
    thoughts: ListedThought[];
    values?: Record<string, unknown>;
  };
  thought(args: { recordNs: number }): Content | undefined;
  /** The thoughts that led to an action. One that is still open can be named by its id. */
  story(
    args: { submittedNs: number } | { actionId: string; sessionId: string },
  ): { action: ActionRef; thoughts: ListedThought[]; total: number } | undefined;
  /** `count` actions of a screen world from the one numbered `start`, and the number of the one sent at `selectedNs`. */
  screenSteps(args: { start: number; count: number; selectedNs?: number }): {
    total: number;
    start: number;
    steps: ScreenStep[];
    selected?: number;
  };
  /** The actions that rest on a screenshot. If none does, the one that is under way or has just ended at `cursorNs`. */
  screenMarks(args: { frameNs: number; stampNs: number; cursorNs?: number }): {
    submittedNs: number;
    mark: ScreenMark;
    state: ActionPhase;
    isBasis: boolean;
  }[];
  events(args: { limit: number }): EventView[];
  health(args: { seconds: number }): HealthSecond[];
  /** `count` rows from `start`, or the last `count`. */
  wire(args: { show: WireShow; search: string; expanded: number[]; start: number | 'end'; count: number }): {
    total: number;
    start: number;
    rows: WireRow[];
    isComplete: boolean;
  };
  record(args: { timeNs: number }): StudioRecord | undefined;
  /** With a `limit`, the newest. */
  findings(args: { limit?: number }): FindingGroup[];
  /** When a group of findings next occurs. */
  occurrence(args: { id: number; afterNs: number }): number | undefined;
  extent(args: { withFailure?: boolean }): Extent;
  lanes(args: TimeRange & { columns: number }): Lanes;
  step(args: { by: StepUnit; direction: 1 | -1; fromNs: number }): Place | undefined;
  places(args: { text: string; limit?: number }): { places: Place[]; isComplete: boolean };
  basis(args: { submittedNs: number }): (Basis & { action: ActionView }) | undefined;
}

export type QueryName = keyof Queries;
export type QueryArgs<Name extends QueryName> = Parameters<Queries[Name]>[0];
export type QueryResult<Name extends QueryName> = ReturnType<Queries[Name]>;
