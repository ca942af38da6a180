import type { LibraryApi } from '#shared/api/engine.ts';
import { join } from 'node:path';
import { DEFAULT_BUDGET_BYTES, MIN_BUDGET_BYTES } from '#shared/api/recordings.ts';
import type { Core } from '../core/feature.ts';
import { declined, toProblem } from '#shared/base/problem.ts';
import { formatBytes } from '#shared/base/format.ts';
import type { DataClient } from '../data/data-client.ts';
import type { SettingsStore } from '../core/settings-store.ts';

const GIGABYTE = 1e9;

/** Settings that cannot be read may have held a larger budget, so it is then set to hold what the library has. */
export async function openLibrary(
  home: string,
  settings: SettingsStore,
  { service }: DataClient,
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
  { service }: DataClient,
  signal: AbortSignal,
  onChange?: () => void,
): void {
  let { budgetBytes } = settings.current;
  void settings.watch(() => {
    const saved = settings.current.budgetBytes;
    // A library that cannot be tidied fails its recordings too, which is reported.
    if (saved !== undefined && saved !== budgetBytes) service.setBudget(saved).catch(() => undefined);
    budgetBytes = saved;
    onChange?.();
  }, signal);
}

export function libraryFeature(
  core: Pick<Core, 'home' | 'settings' | 'data' | 'sources' | 'changed' | 'report'>,
) {
  const { home, settings, data, sources, changed } = core;
  const { service } = data;
  const closing = new AbortController();
  openLibrary(home, settings, data).catch((error: unknown) =>
    core.report({ ...toProblem(error), title: 'The library could not be tidied' }),
  );
  followSettings(settings, data, closing.signal, changed);
  return {
    api: (): LibraryApi => ({
      library: () => service.library(),
      previewDeletion: (change) => service.previewDeletion(change),
      chooseRange: (id, range) => service.chooseRange(id, range),
      setBudget(budgetBytes) {
        if (!(budgetBytes >= MIN_BUDGET_BYTES && Number.isFinite(budgetBytes)))
          throw declined(`The budget must be at least ${formatBytes(MIN_BUDGET_BYTES)}`);
        settings.update(() => ({ budgetBytes }));
        changed();
        return service.setBudget(budgetBytes);
      },
      keep: (id, name, range) =>
        range || sources.get(id).info.file
          ? service.keepRange(id, name, range ?? {}, sources.markersOf(id))
          : service.keepRecording(id, name),
      keepRecording: (recordingId, name) => service.keepRecording(recordingId, name),
      unkeepRecording: (recordingId) => service.unkeepRecording(recordingId),
      async deleteRecording(recordingId) {
        const path = join(home, 'recordings', recordingId);
        await sources.removeAll(sources.all.filter(({ info }) => info.file?.path === path));
        await service.deleteRecording(recordingId);
      },
    }),
    close: () => closing.abort(),
  };
}
