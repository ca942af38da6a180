import type { SourceId } from '#shared/api/engine.ts';
import { chooseFiles } from '../ui/files.ts';
import { desktop } from './carrier.ts';
import { engine } from './engine.ts';
import { showSource } from './studio.ts';

const UPLOAD_PIECE_BYTES = 4 * 1024 * 1024;

export async function openPaths(paths: string[], beside?: SourceId): Promise<SourceId[]> {
  if (paths.length === 0) return [];
  const ids = await engine.openFiles(paths, beside);
  showSource(beside ?? ids[0]);
  return ids;
}

/** A browser tells no path, and the engine may be on another machine, so there the file is sent to it. */
export async function pathOf(file: File, uploadId: string = crypto.randomUUID()): Promise<string> {
  let path = desktop?.pathOf(file) ?? '';
  if (path !== '') return path;
  for (let at = 0; at === 0 || at < file.size; at += UPLOAD_PIECE_BYTES) {
    const piece = await file.slice(at, at + UPLOAD_PIECE_BYTES).arrayBuffer();
    path = await engine.upload(uploadId, file.name, new Uint8Array(piece));
  }
  return path;
}

export const openFiles = async (files: File[], beside?: SourceId) =>
  openPaths(await Promise.all(files.map((file) => pathOf(file))), beside);

export const chooseAndOpen = async (beside?: SourceId) =>
  desktop
    ? openPaths(await desktop.choosePaths('logs'), beside)
    : openFiles(await chooseFiles({ multiple: true }), beside);
