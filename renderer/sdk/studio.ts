import { create } from 'zustand';
import type { EngineState, SourceId } from '#shared/api/engine.ts';
import { toProblem, type Problem } from '#shared/base/problem.ts';

/** The workspaces that have no dock, and belong to no one source. */
export type Overview = 'approve' | 'runs';

interface StudioState {
  /** Absent until the engine has answered. */
  engine?: EngineState;
  isEngineLost: boolean;
  /** The source or the tap on screen; none shows the start screen. */
  activeId?: SourceId;
  /** It is in front of whatever is active. */
  overview?: Overview;
  isPaletteOpen: boolean;
  areLanesOpen: boolean;
  toasts: { id: number; news: Problem | string; undo?: () => void }[];
}

const MAX_TOASTS = 3;
let toastCount = 0;

export const useStudio = create<StudioState>(() => ({
  isEngineLost: false,
  isPaletteOpen: false,
  areLanesOpen: true,
  toasts: [],
}));

/** A tap gives way to one of its agents as soon as any has had a session. */
export function shownFor(engine: EngineState | undefined, id: string | undefined): string | undefined {
  const agents = engine?.sources.filter(({ tap }) => tap?.agent.session && tap.id === id) ?? [];
  return (agents.find(({ tap }) => tap?.agent.isConnected) ?? agents.at(-1))?.id ?? id;
}

export const showSource = (id: string | undefined) =>
  useStudio.setState(({ engine }) => ({ activeId: shownFor(engine, id), overview: undefined }));

export const showApprovals = () => useStudio.setState({ overview: 'approve' });

/** What the user opened. Agents come and go by themselves, so they are not among these. */
const openedIn = (engine: EngineState | undefined) =>
  engine
    ? [...engine.sources.filter(({ tap }) => !tap), ...engine.taps.filter(({ isDemo }) => !isDemo)].map(
        ({ id }) => id,
      )
    : [];

/** A world or a tap that has just been opened comes to the front; one that is closed gives way to its neighbour. */
export function receiveEngineState(engine: EngineState): void {
  useStudio.setState(({ engine: before, activeId, overview }) => {
    const [opened, known] = [openedIn(engine), openedIn(before)];
    const isOpen = (id: string | undefined) =>
      [...engine.sources, ...engine.taps].some((each) => each.id === id);
    const itsTap = before?.sources.find(({ id }) => id === activeId)?.tap?.id;
    const kept = activeId && ([activeId, itsTap].find(isOpen) ?? opened.at(-1));
    // What joins the timeline on screen does not take its place: a file, or a taken arm's gripper.
    const timelineOf = (id: string | undefined) =>
      engine.sources.find((each) => each.id === id)?.timeline ?? id;
    // After a reload, what was in front stays there.
    const isRestored = !before && isOpen(activeId);
    const added = opened.find(
      (id) => !isRestored && !known.includes(id) && timelineOf(id) !== timelineOf(kept),
    );
    const beginsOnDuty = !before && !isRestored && engine.approvals.worlds.some(({ isDemo }) => !isDemo);
    // Only Approve, where a decision may be under way, stays in front of what has just been opened.
    const staying = added === undefined || !before || overview === 'approve' ? overview : undefined;
    return {
      engine,
      activeId: shownFor(engine, added ?? kept),
      overview: beginsOnDuty ? 'approve' : staying,
    };
  });
}

/** Returns the toast's id. */
export function announce(news: Problem | string, undo?: () => void): number {
  const toast = { id: ++toastCount, news, undo };
  useStudio.setState(({ toasts }) => ({ toasts: [...toasts, toast].slice(-MAX_TOASTS) }));
  return toast.id;
}

export function onceFalse(holds: () => boolean, act: () => void): void {
  const stop = useStudio.subscribe(() => {
    if (holds()) return;
    stop();
    act();
  });
}

/** For news, or an undo, that holds only for a while. It goes when `holds` turns false. */
export function announceWhile(holds: () => boolean, news: string, undo?: () => void): void {
  if (!holds()) return;
  const toast = announce(news, undo);
  onceFalse(holds, () => dismissToast(toast));
}

export const reportProblem = (error: unknown): void => void announce(toProblem(error));

export const dismissToast = (id: number) =>
  useStudio.setState(({ toasts }) => ({ toasts: toasts.filter((toast) => toast.id !== id) }));

/** For a command with no better place to show its failure. */
export const attempt = (command: Promise<unknown>): void => void command.catch(reportProblem);

/** For a command whose refusal by the world is shown elsewhere, from the records or the link's status. */
export const attemptUnlessRefused = (command: Promise<unknown>): void =>
  void command.catch((error: unknown) => toProblem(error).kind === 'refused' || reportProblem(error));
