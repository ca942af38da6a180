// What the window holds about each open world. History stays in the engine.
import { createContext, use } from 'react';
import { create } from 'zustand';
import type { SourceControl, SourceId, SourceInfo } from '#shared/api/engine.ts';
import type { Cursor, QueryResult } from '#shared/api/queries.ts';
import type { Preset, WorldPreferences } from '#shared/api/settings.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { Moment, SessionFacts } from '#shared/model/moment.ts';
import type { ActionRef, Extent, StepUnit } from '#shared/model/timeline.ts';
import type { Pose } from '#shared/awp/schemas/common.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { isForeign } from '#shared/data/file-status.ts';
import type { Dock } from './panel.ts';
import { useStudio } from './studio.ts';

/** The action being written in the console. */
export type Draft = Omit<Preset, 'name'>;

export type WorkspaceName = 'inspect' | 'teleop' | 'replay';

/** A watch is known by its name. */
export type StepBy = StepUnit | { watch: string };

export interface SourceState {
  cursor: Cursor;
  extent?: Extent;
  isPlaying?: boolean;
  speed: number;
  stepBy: StepBy;
  /** What the timeline is zoomed to. */
  view?: TimeRange;
  /** What is looped, kept or exported. */
  range?: TimeRange;
  isLooping?: boolean;
  /** What control was last taken of here. Its mapping stays on screen after it is handed back. */
  takenEmbodiment?: string;
  /** A file's cursor has been put where it opens. */
  hasInitialCursor?: boolean;
  /** The demo has given way to its agent, which it does once, as it opens. */
  hasShownAgent?: boolean;
  workspace?: WorkspaceName;
  moment?: Moment;
  world?: QueryResult<'manifest'>;
  /** Absent until they have been read. */
  preferences?: WorldPreferences;
  /** By kind of panel, whether its data had nothing to show when that was last looked at. */
  lacksData?: Record<string, boolean>;
  hasLookedAtData?: boolean;
  dock?: Dock;
  /** By the name that each is saved as, the layouts that hold panels of other sources. These last only as long as the source. */
  mixedLayouts?: Record<string, unknown>;
  /** The one selection, which every panel shows. An action is named by when it was submitted. */
  selectedAction?: ActionRef;
  selectedEntity?: string;
  /** Elements of a screen's tree. */
  selectedNode?: string;
  hoveredNode?: string;
  draft?: Draft;
  /** Set while a form waits for a pose to be picked in the 3D view; `pose` has what the field holds so far. */
  posePick?: { keys: (string | number)[]; pose: Partial<Pose> };
}

const INITIAL: SourceState = { cursor: 'live', speed: 1, stepBy: 'record' };

export const useSources = create<Record<SourceId, SourceState>>(() => ({}));

export const sourceState = (id: SourceId): SourceState => useSources.getState()[id] ?? INITIAL;

const BESIDE = ' beside ';

/** The id under which a source's panels stand in another's workspace. It has a state of its own, and the source's records. */
export const viewIdOf = (id: SourceId, ownId: SourceId): SourceId => id + BESIDE + ownId;

/** The id that the engine knows a source or a view of it by. */
export const sourceIdOf = (id: SourceId): SourceId => id.split(BESIDE)[0] ?? id;

export const infoOf = (id: SourceId) =>
  useStudio.getState().engine?.sources.find((source) => source.id === sourceIdOf(id));

/** The number of the one session that a file of several is narrowed to. */
export const shownSessionOf = (source: SourceInfo | undefined) => source?.file?.sessions?.shown?.number;

export const workspaceOf = ({ file }: SourceInfo, state: SourceState | undefined): WorkspaceName =>
  isForeign(file) ? 'replay' : (state?.workspace ?? (file ? 'replay' : 'inspect'));

export const patchSource = (id: SourceId, change: Partial<SourceState>) =>
  useSources.setState({ [id]: { ...sourceState(id), ...change } });

useStudio.subscribe(({ engine }, before) => {
  if (engine === before.engine) return;
  const open = Object.entries(useSources.getState()).flatMap(([id, state]): [string, SourceState][] => {
    const [now, earlier] = [engine, before.engine].map((each) =>
      each?.sources.find((source) => source.id === sourceIdOf(id)),
    );
    if (!now) return [];
    if (!earlier || shownSessionOf(now) === shownSessionOf(earlier)) return [[id, state]];
    // The cursor, the selection and the range were those of another session.
    const { speed, stepBy, workspace, mixedLayouts } = state;
    return [[id, { ...INITIAL, speed, stepBy, workspace, mixedLayouts }]];
  });
  useSources.setState(Object.fromEntries(open), true);
});

/** The world that the panels below it show. */
export const SourceContext = createContext<SourceInfo | undefined>(undefined);

export function useSourceInfo(): SourceInfo {
  const info = use(SourceContext);
  if (!info) throw new Error('There is no world here');
  return info;
}

/** For the views that are shown only where the studio has a link of its own. */
export function useLiveSource(): SourceControl & { id: SourceId } {
  const { id, control } = useSourceInfo();
  if (!control) throw new Error('The studio has no link of its own here');
  return { id, ...control };
}

export function useSource<Selected>(select: (state: SourceState) => Selected): Selected {
  const { id } = useSourceInfo();
  return useSources((sources) => select(sources[id] ?? INITIAL));
}

/** These keep their identity until their content changes. */
export const useManifest = (): WorldManifest | undefined => useSource(({ world }) => world?.manifest);
export const useSession = (): SessionFacts | undefined => useSource(({ moment }) => moment?.session);

/** Why nothing may be started now, if that is so. Stopping is never locked. */
export function motionLock({ control }: SourceInfo, { cursor }: SourceState): string | undefined {
  if (!control) return 'The studio has no session of its own here.';
  if (control.status.phase === 'resuming') return 'The connection is down.';
  if (control.status.phase !== 'open') return 'No session is open.';
  return cursor === 'live' ? undefined : 'You are looking at the past. Go live to act.';
}

export function useMotionLock(): string | undefined {
  const info = useSourceInfo();
  return useSource((state) => motionLock(info, state));
}
