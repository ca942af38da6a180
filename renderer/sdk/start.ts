import { create } from 'zustand';
import { showSource } from './studio.ts';

/** The tabs of the start screen's form. */
export type ConnectTab = 'connect' | 'tap' | 'gym' | 'game';

const FOCUS_DELAY_MS = 50;

export const useStart = create<{ tab?: ConnectTab }>(() => ({}));

/** Shows the start screen, with the keyboard in the form of one tab. */
export function showStart(tab: ConnectTab): void {
  useStart.setState({ tab });
  showSource(undefined);
  // The palette hands focus back as it closes.
  setTimeout(() => document.querySelector<HTMLElement>('.ways input')?.focus(), FOCUS_DELAY_MS);
}
