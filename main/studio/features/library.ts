import type { LibraryApi } from '#shared/api/engine.ts';
import { join } from 'node:path';
import { DEFAULT_BUDGET_BYTES, MIN_BUDGET_BYTES } from '#shared/api/recordings.ts';
import type { Core } from '../core/feature.ts';
import { declined, toProblem } from '#shared/base/problem.ts';
import { formatBytes } from '#shared/base/format.ts';
import { FileSource } from '../../sources/file/file-source.ts';
import type { Calls } from '../../system/worker-thread.ts';
import type { DataService } from '../data/data-service.ts';
import type { SettingsStore } from '../core/settings-store.ts';

const GIGABYTE = 1e9;

/** Settings that cannot be read may have held a larger budget, so it is then set to hold what the library has. */
export async function openLibrary(
  home: string,
  settings: SettingsStore,
  service: Calls<DataService>,
): Promise<void> {
  if (!settings.problem) return service.openLibrary(home, settings.current.budgetBytes);
  const [, { unkeptBytes }] = await Promise.all([service.openLibrary(home, Infinity), service.library()]);
  const budgetBytes = Math.max(DEFAULT_BUDGET_BYTES, Math.ceil(unkeptBytes / GIGABYTE) * GIGABYTE);
  if (budgetBytes > DEFAULT_BUDGET_BYTES) settings.update(() => ({ budgetBytes }));
  await Promise.all([service.setBudget(budgetBytes), settings.saved]);
}

/** Processes on one home share its library, so one with an outdated budget would delete what the other may keep. */
export function followSettings(
  settings: SettingsStore,
  setBudget: (bytes: number) => Promise<void>,
  signal: AbortSignal,
  onChange?: () => void,
): void {
  let { budgetBytes } = settings.current;
  void settings.watch(() => {
    const saved = settings.current.budgetBytes;
    // A library that cannot be tidied fails its recordings too, which is reported.
    if (saved !== undefined && saved !== budgetBytes) setBudget(saved).catch(() => undefined);
    budgetBytes = saved;
    onChange?.();
  }, signal);
}

export function libraryFeature(
  core: Pick<Core, 'home' | 'settings' | 'data' | 'sources' | 'changed' | 'report'>,
) {
  const { home, settings, data, sources, changed } = core;
  const closing = new AbortController();
  let isOpen = false;
  let timer: NodeJS.Timeout | undefined;

  function opened(): Calls<DataService> {
    const { service } = data.live;
    if (!isOpen)
      openLibrary(home, settings, service).catch((error: unknown) => {
        if (!closing.signal.aborted)
          core.report({ ...toProblem(error), title: 'The library could not be tidied' });
      });
    isOpen = true;
    return service;
  }

  const sourcesOf = (recordingId: string) =>
    sources.ofKind(FileSource).filter(({ status }) => status.path === join(home, 'recordings', recordingId));

  function showName(recordingId: string, keptAs: string | undefined): void {
    for (const source of sourcesOf(recordingId)) source.keptAs = keptAs;
    changed();
  }

  followSettings(settings, (bytes) => opened().setBudget(bytes), closing.signal, changed);
  return {
    /** Opens the library after a delay, or when it is first needed. */
    open(delayMs = 0): void {
      if (delayMs > 0) timer ??= setTimeout(opened, delayMs);
      else opened();
    },
    api: (): LibraryApi => ({
      library: () => opened().library(),
      previewDeletion: (change) => opened().previewDeletion(change),
      chooseRange: (id, range) => opened().chooseRange(id, range),
      setBudget(budgetBytes) {
        if (!(budgetBytes >= MIN_BUDGET_BYTES && Number.isFinite(budgetBytes)))
          throw declined(`The budget must be at least ${formatBytes(MIN_BUDGET_BYTES)}`);
        settings.update(() => ({ budgetBytes }));
        changed();
        return opened().setBudget(budgetBytes);
      },
      keep: (id, name, range) =>
        range || sources.get(id).info.file
          ? data.runJob(
              'keepRange',
              [id],
              { home, clip: { ...range, name }, markers: sources.markersOf(id) },
              { fromNs: range?.fromNs },
            )
          : opened().keepRecording(id, name),
      async keepRecording(recordingId, name) {
        await opened().keepRecording(recordingId, name);
        showName(recordingId, name);
      },
      async unkeepRecording(recordingId) {
        await opened().unkeepRecording(recordingId);
        showName(recordingId, undefined);
      },
      async deleteRecording(recordingId) {
        await sources.removeAll(sourcesOf(recordingId));
        await opened().deleteRecording(recordingId);
      },
    }),
    close(): void {
      clearTimeout(timer);
      closing.abort();
    },
  };
}
