import { contextBridge, ipcRenderer } from 'electron';
import { DESKTOP_CHANNELS, ENGINE_PORT_MESSAGE, type DesktopBridge } from '#shared/api/desktop.ts';

declare const window: { postMessage(message: string, origin: string, ports: unknown[]): void };

// A port cannot cross the context bridge, but it can be posted to the page.
ipcRenderer.on(DESKTOP_CHANNELS.enginePort, ({ ports }) =>
  window.postMessage(ENGINE_PORT_MESSAGE, '/', ports),
);

const bridge: DesktopBridge = {
  requestEnginePort: () => ipcRenderer.send(DESKTOP_CHANNELS.enginePort),
  setMenu: (commands) => ipcRenderer.send(DESKTOP_CHANNELS.setMenu, commands),
  onMenuCommand: (run) => void ipcRenderer.on(DESKTOP_CHANNELS.menuCommand, (_, id: string) => run(id)),
  chooseCaFile: () => ipcRenderer.invoke(DESKTOP_CHANNELS.chooseCaFile),
};
contextBridge.exposeInMainWorld('desktop', bridge);
