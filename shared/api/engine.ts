// The one API between a window and the engine, carried by a MessagePort or a loopback WebSocket.
import type { SessionChoices } from '../awp/choices.ts';
import type { Params } from '../awp/methods.ts';
import type { Task, TimeModel } from '../awp/schemas/common.ts';
import type { Subscription } from '../awp/schemas/session.ts';
import type { InputSample } from '../control/teleop/input-sample.ts';
import type { SessionPage, SessionSearch } from '../data/file-sessions.ts';
import type { FileStatus } from '../data/file-status.ts';
import type { Marker } from '../data/marker.ts';
import type { TimeRange } from '../data/time-range.ts';
import type { WatchAlert } from '../data/watch.ts';
import type { PreferencesPatch } from './preferences.ts';
import type { Problem, Violation } from '../base/problem.ts';
import type { GameBridgeApi, GameBridgeInfo } from './a2g.ts';
import type { GymApi } from './gym.ts';
import type { ComparisonOptions, PackedComparison } from '../model/comparison.ts';
import type { DrivingApi } from './driving.ts';
import type { ApproversApi, ApprovalsState } from './approver.ts';
import type { ActionIntent, LinkStatus, TickPlan, WorldAddress } from './link.ts';
import type { LinksApi } from './links.ts';
import type { Cursor, QueryArgs, QueryName } from './queries.ts';
import type {
  Deletion,
  ExportFormat,
  ExportJob,
  ExportRequest,
  LibraryChange,
  LibraryView,
} from './recordings.ts';
import type { Review, ReviewApi } from './review.ts';
import type { RobotsApi } from './robots.ts';
import type { EpisodesApi } from './episodes.ts';
import type { RunsApi, ScoringStatus } from './runs.ts';
import type { RecentFile, SavedWorld, Theme, WorldPreferences } from './settings.ts';
import type { Intervention, TapInfo, TappedAgentStatus, TapRequest } from './tap.ts';
import type { TeleopStatus } from '../control/teleop/status.ts';

export type SourceId = string;

/** What a source has if the studio's own link leads to its world, and so can act there. */
export interface SourceControl {
  address: WorldAddress;
  status: LinkStatus;
  teleop: Omit<TeleopStatus, 'drive'>;
  /** The choices of the last session that opened. */
  choices?: SessionChoices;
  /** The engine is about to open a session by itself, so the user is not asked to choose one. */
  opensAtOnce: boolean;
  /** The embodiments for which the session was granted the world's own `stop` action. */
  stoppable: string[];
  /** Set for the bundled world, with the state of its out-of-band controls. */
  demo?: DemoControls;
}

/** Each kind has its capability, and any source may be asked whether it has one. */
export type SourceKind =
  | { kind: 'live'; control: SourceControl; tap?: never; file?: never }
  /** Another program's agent, with the tap that relays it. */
  | { kind: 'tap'; tap: { id: string; agent: TappedAgentStatus }; control?: never; file?: never }
  /** A recording or a log. */
  | { kind: 'file'; file: FileStatus; control?: never; tap?: never }
  /** Made by a window, for the panels of a world that stand in another source's workspace. It can only be read. */
  | { kind: 'view'; file?: never; control?: never; tap?: never };

export type SourceInfo = SourceKind & {
  id: SourceId;
  name: string;
  /** Sources with the same value are shown on one timeline. */
  timeline: string;
  markers: Marker[];
  markersProblem?: Problem;
};

export interface DemoControls {
  isEStopEngaged: boolean;
  isAgentRunning: boolean;
}

/** Why a recording that is being made does not reach the disk. */
export interface RecordingFault {
  name: string;
  problem: Problem;
}

/** This engine has taken the place of one that died. */
export interface Recovery {
  atMs: number;
  /** How many recordings the dead one left. */
  recordings: number;
  /** Nothing was opened again, since the engine before that had died too. */
  isRepeat: boolean;
}

export interface EngineState {
  sources: SourceInfo[];
  taps: TapInfo[];
  approvals: ApprovalsState;
  gameBridge?: GameBridgeInfo;
  /** The last thing that went wrong in each Gymnasium environment that the studio started. */
  simulatorProblems: Record<SourceId, Problem>;
  theme: Theme;
  /** Rises when the settings may have changed, in this studio or another. */
  settingsRevision: number;
  /** A window learns that a token is kept, and never the token. */
  savedWorlds: (Omit<SavedWorld, 'sealedToken'> & { hasToken: boolean })[];
  canKeepTokens: boolean;
  recentFiles: RecentFile[];
  /** A launch has named a moment, which no window has taken yet. */
  hasDestination: boolean;
  exportFormats: ExportFormat[];
  exports: ExportJob[];
  /** The last scoring of the Runs workspace. */
  scoring?: ScoringStatus;
  reviews: Review[];
  /** Where the last review was sent. */
  reviewExecutor?: string;
  /** Where an export goes unless the user says otherwise, ending in a separator. */
  exportFolder: string;
  /** What went wrong outside any source, such as unreadable settings. */
  problem?: Problem;
  recordingFaults: RecordingFault[];
  /** The newest, oldest first. */
  watchAlerts: WatchAlert[];
  recovery?: Recovery;
}

export interface ConnectRequest {
  address: WorldAddress;
  /** Absent: the token kept for this address, if there is one. */
  token?: string;
  keepToken?: boolean;
}

/** What has been added to a source since the last such notice. It also comes when only time has passed. */
export interface Activity {
  source: SourceId;
  channels: string[];
  hasControl: boolean;
  /** Answers about the past may have changed too. */
  isRevised: boolean;
}

/** What holds for any source. */
export interface SourcesApi {
  query<Name extends QueryName>(
    source: SourceId,
    name: Name,
    args: QueryArgs<Name>,
    cursor: Cursor,
  ): Promise<unknown>;
  remove(source: SourceId): Promise<void>;
  shareTimeline(source: SourceId, withSource: SourceId): void;
  setMarker(source: SourceId, marker: Marker): Promise<void>;
  removeMarker(source: SourceId, markerId: string): Promise<void>;
  /** Compares two sources as they stand now. A later call for the same `a` ends an earlier one. */
  compare(a: SourceId, b: SourceId, options?: ComparisonOptions): Promise<PackedComparison>;
}

/** For the sources that have the studio’s own link. */
export interface WorldsApi {
  /** Starts reading a world's manifest. The outcome arrives as the source's status. */
  connect(request: ConnectRequest): Promise<SourceId>;
  /** Dials a source's world again, perhaps with a corrected request, and if asked repeats its last session, unless the manifest has changed. */
  reconnect(source: SourceId, options: { request?: ConnectRequest; reopen: boolean }): Promise<void>;
  open(source: SourceId, choices: SessionChoices): Promise<void>;
  /** Ends the session and keeps what was recorded. */
  disconnect(source: SourceId): Promise<void>;
  forgetWorld(url: string): void;

  checkParams(source: SourceId, type: string, params: unknown): Violation[];
  submit(source: SourceId, intent: ActionIntent): Promise<string>;
  cancel(source: SourceId, actionId: string): Promise<void>;
  cancelAll(source: SourceId): Promise<void>;
  advance(source: SourceId, plan: TickPlan): Promise<void>;
  stopTicking(source: SourceId): void;
  subscribe(source: SourceId, channels: Subscription[]): Promise<unknown>;
  unsubscribe(source: SourceId, channels: string[]): Promise<unknown>;
  updateTask(source: SourceId, task: Task): Promise<unknown>;
  snapshot(source: SourceId): Promise<number>;
  restore(source: SourceId, handle: number): Promise<unknown>;
  reset(source: SourceId, params: Params<'world.reset'>): Promise<unknown>;

  /** On a link that has ended, this dials the world again. */
  setProbe(source: SourceId, isOn: boolean): void;
  sendRaw(source: SourceId, text: string): void;
}

export interface TapsApi {
  startTap(request: TapRequest): Promise<TapInfo>;
  /** Cuts its agents off, and keeps their sources open. */
  stopTap(tapId: string): Promise<void>;
  removeTap(tapId: string): Promise<void>;
  holdNewAgents(tapId: string, isOn: boolean): void;
  intervene(source: SourceId, intervention: Intervention): Promise<void>;
}

export interface FilesApi {
  /** Opens recordings and logs, by path or URL, on one timeline: that of `beside`, or a new one. */
  openFiles(paths: string[], beside?: SourceId): Promise<SourceId[]>;
  /** Adds a piece to a copy of a browser's file, and returns the copy's path. */
  upload(uploadId: string, name: string, piece: Uint8Array): Promise<string>;
  stopReading(source: SourceId): Promise<void>;
  /** Narrows a file to the session of that number. Without one all are shown, unless they overlap. */
  showSession(source: SourceId, number: number | undefined): Promise<void>;
  findSessions(source: SourceId, search: SessionSearch): Promise<SessionPage>;
  forgetFile(path: string): void;
}

export interface ExportsApi {
  /** Returns the job, whose progress and outcome come with the state. */
  startExport(source: SourceId, request: ExportRequest): string;
  dismissExport(jobId: string): void;
}

export interface LibraryApi {
  library(): Promise<LibraryView>;
  previewDeletion(change: LibraryChange): Promise<Deletion>;
  setBudget(bytes: number): Promise<void>;
  /** Shields the range that is chosen on a source's timeline from the budget, in place of the one before. */
  chooseRange(source: SourceId, range: TimeRange | undefined): Promise<void>;
  /** Keeps a range as a recording of its own. Without one, a live source is kept whole, with all that is still to come. */
  keep(source: SourceId, name: string, range?: TimeRange): Promise<void>;
  keepRecording(recordingId: string, name: string): Promise<void>;
  unkeepRecording(recordingId: string): Promise<void>;
  /** Closes the tabs that show it first. */
  deleteRecording(recordingId: string): Promise<void>;
}

export interface DemoApi {
  openDemo(mode: TimeModel): Promise<SourceId>;
  controlDemo(source: SourceId, change: Partial<DemoControls>): Promise<void>;
}

export interface SettingsApi {
  setTheme(theme: Theme): void;
  preferences(worldKey: string): WorldPreferences;
  setPreferences(worldKey: string, patch: PreferencesPatch): void;
}

export interface EngineApi
  extends
    SourcesApi,
    WorldsApi,
    DrivingApi,
    TapsApi,
    ApproversApi,
    FilesApi,
    LinksApi,
    ExportsApi,
    EpisodesApi,
    LibraryApi,
    GameBridgeApi,
    GymApi,
    ReviewApi,
    RobotsApi,
    RunsApi,
    DemoApi,
    SettingsApi {
  state(): EngineState;
}

export interface WindowApi {
  onState(state: EngineState): void;
  onActivity(activity: Activity): void;
  /**
   * Answering renews the window's lease. The engine asks, rather than the window telling on a timer,
   * because browsers slow the timers of hidden pages and not their messages.
   */
  renewLease(): void;
  /** Reads the devices now, for a source that this window has armed. */
  sampleInput(source: SourceId): InputSample;
}
