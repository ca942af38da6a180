import { create } from 'zustand';
import type { EngineState } from '#shared/api/engine.ts';
import { onceFalse, useStudio } from './studio.ts';

interface Confirmation {
  title: string;
  consequence: string;
  /** The labels of the button that goes ahead, and of the one that does not. */
  verb: string;
  refusal: string;
  proceed: () => void;
}

export const useConfirmation = create<{ confirmation?: Confirmation }>(() => ({}));

/** The question is withdrawn when `isStillOpen` turns false, as when another window has closed its subject. */
export function askFirst(
  confirmation: Confirmation,
  isStillOpen: (engine: EngineState) => boolean = () => true,
): void {
  useConfirmation.setState({ confirmation });
  const isAsked = () => useConfirmation.getState().confirmation === confirmation;
  onceFalse(
    () => {
      const { engine } = useStudio.getState();
      return isAsked() && engine !== undefined && isStillOpen(engine);
    },
    () => isAsked() && useConfirmation.setState({ confirmation: undefined }),
  );
}
