import { contextBridge, ipcRenderer, webUtils } from 'electron';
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
  choosePaths: (purpose, suggestion) => ipcRenderer.invoke(DESKTOP_CHANNELS.choosePaths, purpose, suggestion),
  pathOf: (file) => webUtils.getPathForFile(file as File),
  showApprovals: (signs) => ipcRenderer.send(DESKTOP_CHANNELS.showApprovals, signs),
  notify: (title, body, isApproval) => ipcRenderer.send(DESKTOP_CHANNELS.notify, title, body, isApproval),
  copyDiagnostics: (report) => ipcRenderer.invoke(DESKTOP_CHANNELS.copyDiagnostics, report),
  showInFolder: (path) => ipcRenderer.send(DESKTOP_CHANNELS.showInFolder, path),
};
contextBridge.exposeInMainWorld('desktop', bridge);
