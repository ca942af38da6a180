import { create } from 'zustand';

interface Question {
  title: string;
  consequence: string;
  /** The labels of the button that goes ahead, and of the one that does not. */
  verb: string;
  refusal: string;
  proceed: () => void;
}

export const useQuestion = create<{ question?: Question }>(() => ({}));
