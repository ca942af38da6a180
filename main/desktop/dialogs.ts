import { dirname } from 'node:path';
import { app, dialog, type BrowserWindow, type OpenDialogOptions } from 'electron';
import type { PathPurpose } from '#shared/api/desktop.ts';

const ALL_FILES = { name: 'All files', extensions: ['*'] };

const OPEN_DIALOGS: Record<Exclude<PathPurpose, 'export-file'>, OpenDialogOptions> = {
  ca: {
    title: 'Certificate or key',
    filters: [{ name: 'Certificates', extensions: ['pem', 'crt', 'cer', 'key'] }, ALL_FILES],
    properties: ['openFile'],
  },
  logs: {
    title: 'Open recordings or logs',
    filters: [
      { name: 'Recordings, bags and logs', extensions: ['mcap', 'yaml', 'jsonl', 'ndjson', 'gz', 'log'] },
      ALL_FILES,
    ],
    properties: ['openFile', 'multiSelections'],
  },
  model: {
    title: 'Robot model',
    filters: [{ name: 'URDF, xacro and glTF', extensions: ['urdf', 'xacro', 'gltf', 'glb'] }, ALL_FILES],
    properties: ['openFile'],
  },
  runs: { title: 'A folder of recordings', properties: ['openDirectory'] },
  'export-folder': { title: 'The dataset’s folder', properties: ['openDirectory', 'createDirectory'] },
};

/** From Electron 43 on, a dialog that is given no place opens in Downloads each time. */
const lastFolders = new Map<PathPurpose, string>();

export async function choosePaths(
  window: BrowserWindow,
  purpose: PathPurpose,
  defaultPath?: string,
): Promise<string[]> {
  if (purpose !== 'export-file') {
    const { filePaths } = await dialog.showOpenDialog(window, {
      ...OPEN_DIALOGS[purpose],
      defaultPath: defaultPath ?? lastFolders.get(purpose) ?? app.getPath('home'),
    });
    if (filePaths[0] !== undefined) lastFolders.set(purpose, dirname(filePaths[0]));
    return filePaths;
  }
  const { canceled, filePath } = await dialog.showSaveDialog(window, {
    title: 'Export',
    defaultPath,
    // On Linux it would not ask otherwise, and the export takes its answer as consent to replace the file.
    properties: ['showOverwriteConfirmation', 'createDirectory'],
  });
  return canceled ? [] : [filePath];
}
