import { app, dialog, type BrowserWindow } from 'electron';
import { CUT_OFF_CONSEQUENCE } from '#shared/api/tap.ts';
import { formatCount } from '#shared/base/format.ts';

async function confirmCutOff(window: BrowserWindow, agents: string[]): Promise<boolean> {
  const { response } = await dialog.showMessageBox(window, {
    type: 'warning',
    message: `Quit and cut off ${formatCount(agents.length, 'agent')}?`,
    detail: `${agents.join('\n')}\n\n${CUT_OFF_CONSEQUENCE}`,
    buttons: ['Keep relaying', 'Quit'],
    defaultId: 0,
    cancelId: 0,
  });
  return response === 1;
}

/** Asks before the window closes on agents that reach their world through a tap. A signal does not ask. */
export function guardQuit(window: BrowserWindow, tappedAgents: () => Promise<string[]>): void {
  let [mayClose, isAsking] = [false, false];
  const quit = () => {
    mayClose = true;
    app.quit();
  };
  window.on('close', (event) => {
    if (mayClose) return;
    event.preventDefault();
    if (isAsking) return;
    isAsking = true;
    void tappedAgents().then(async (agents) => {
      if (agents.length === 0 || (await confirmCutOff(window, agents))) quit();
      isAsking = false;
    });
  });
  process.once('SIGTERM', quit).once('SIGINT', quit);
  // The command that started the app asks this way.
  process.once('message', quit);
}
