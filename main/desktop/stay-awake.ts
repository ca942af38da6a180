import { powerSaveBlocker } from 'electron';
import type { WakeNeed } from '../studio/core/platform.ts';

let blocker: number | undefined;

export function stayAwake(need: WakeNeed): void {
  if (blocker !== undefined) powerSaveBlocker.stop(blocker);
  const type = need === 'display' ? 'prevent-display-sleep' : 'prevent-app-suspension';
  blocker = need === 'nothing' ? undefined : powerSaveBlocker.start(type);
}
