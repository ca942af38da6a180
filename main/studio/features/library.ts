import { DEFAULT_BUDGET_BYTES } from '#shared/api/recordings.ts';
import type { DataClient } from '../data/data-client.ts';
import type { SettingsStore } from '../core/settings-store.ts';

const GIGABYTE = 1e9;

/** Settings that cannot be read may have held a larger budget, so it is then set to hold what the library has. */
export async function openLibrary(
  home: string,
  settings: SettingsStore,
  { service }: DataClient,
): Promise<void> {
  if (!settings.problem) return service.settle(home, settings.current.budgetBytes);
  const [, { unkeptBytes }] = await Promise.all([service.settle(home, Infinity), service.library()]);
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
