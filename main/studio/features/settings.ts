import type { Core } from '../core/feature.ts';
import type { SettingsApi } from '#shared/api/engine.ts';
import { patchPreferences } from '#shared/api/preferences.ts';

export function settingsFeature({ settings, changed }: Pick<Core, 'settings' | 'changed'>) {
  const update: typeof settings.update = (change) => {
    settings.update(change);
    changed();
  };
  return {
    get state() {
      return { theme: settings.current.theme, settingsRevision: settings.revision };
    },
    api: (): SettingsApi => ({
      setTheme: (theme) => update(() => ({ theme })),
      preferences: (worldKey) => settings.current.preferences[worldKey] ?? {},
      setPreferences: (worldKey, patch) =>
        update(({ preferences }) => ({
          preferences: { ...preferences, [worldKey]: patchPreferences(preferences[worldKey], patch) },
        })),
    }),
    close: () => settings.saved,
  };
}
