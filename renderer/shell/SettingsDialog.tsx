import { engine } from '../sdk/engine.ts';
import { Slot } from '../sdk/registry.tsx';
import { attempt, useStudio } from '../sdk/studio.ts';
import { Sheet } from '../sdk/views/Sheet.tsx';
import { Segmented } from '../ui/inputs.tsx';

const THEMES = [
  { value: 'system', label: 'System' },
  { value: 'dark', label: 'Dark' },
  { value: 'light', label: 'Light' },
] as const;

export function SettingsDialog() {
  const theme = useStudio((studio) => studio.engine?.theme ?? 'system');
  return (
    <Sheet title="Settings" className="settings" dismissal="Close">
      <h3 className="heading">Theme</h3>
      <Segmented
        label="Theme"
        options={THEMES}
        value={theme}
        onChange={(next) => attempt(engine.setTheme(next))}
      />
      <Slot name="settings" />
    </Sheet>
  );
}
