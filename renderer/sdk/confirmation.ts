import { create } from 'zustand';

interface Confirmation {
  title: string;
  consequence: string;
  /** The labels of the button that goes ahead, and of the one that does not. */
  verb: string;
  refusal: string;
  proceed: () => void;
}

export const useConfirmation = create<{ confirmation?: Confirmation }>(() => ({}));
