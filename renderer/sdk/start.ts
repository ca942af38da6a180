import { create } from 'zustand';
import { showSource } from './studio.ts';

/** The ways into a world that the start screen offers. */
export type Way = 'connect' | 'tap' | 'game';

const FOCUS_DELAY_MS = 50;

export const useStart = create<{ way?: Way }>(() => ({}));

/** Shows the start screen, with the keyboard in the form of one way. */
export function showStart(way: Way): void {
  useStart.setState({ way });
  showSource(undefined);
  // The palette hands focus back as it closes.
  setTimeout(() => document.querySelector<HTMLElement>('.ways input')?.focus(), FOCUS_DELAY_MS);
}
