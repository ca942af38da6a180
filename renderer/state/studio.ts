import { create } from 'zustand';
import type { EngineState, SourceId } from '#shared/api/engine.ts';
import { toProblem, type Problem } from '#shared/problem.ts';

interface StudioState {
  /** Absent until the engine has answered. */
  engine?: EngineState;
  isEngineLost: boolean;
  /** The world on screen; none shows the start screen. */
  activeId?: SourceId;
  isPaletteOpen: boolean;
  areLanesOpen: boolean;
  toasts: { id: number; news: Problem | string }[];
}

const MAX_TOASTS = 3;
let toastCount = 0;

export const useStudio = create<StudioState>(() => ({
  isEngineLost: false,
  isPaletteOpen: false,
  areLanesOpen: true,
  toasts: [],
}));

export const showSource = (activeId: SourceId | undefined) => useStudio.setState({ activeId });

/** A world that has just been opened comes to the front; one that is closed gives way to its neighbour. */
export function receiveEngineState(engine: EngineState): void {
  useStudio.setState(({ engine: before, activeId }) => {
    const added = engine.sources.find(({ id }) => !before?.sources.some((source) => source.id === id));
    const isGone = activeId !== undefined && !engine.sources.some(({ id }) => id === activeId);
    return { engine, activeId: added?.id ?? (isGone ? engine.sources.at(-1)?.id : activeId) };
  });
}

export function announce(news: Problem | string): void {
  const toast = { id: ++toastCount, news };
  useStudio.setState(({ toasts }) => ({ toasts: [...toasts, toast].slice(-MAX_TOASTS) }));
}

export const reportProblem = (error: unknown) => announce(toProblem(error));

export const dismissToast = (id: number) =>
  useStudio.setState(({ toasts }) => ({ toasts: toasts.filter((toast) => toast.id !== id) }));

/** For a command with no better place to show its failure. */
export const attempt = (command: Promise<unknown>): void => void command.catch(reportProblem);

/** For a command whose refusal by the world is shown elsewhere, from the records or the link's status. */
export const attemptUnlessRefused = (command: Promise<unknown>): void =>
  void command.catch((error: unknown) => toProblem(error).kind === 'refused' || reportProblem(error));
