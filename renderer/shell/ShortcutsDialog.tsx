import { Slot } from '../sdk/registry.tsx';
import { SHORTCUTS } from '../sdk/shortcuts.ts';
import { KeySection, type KeyRow } from '../sdk/views/KeySection.tsx';
import { Sheet } from '../sdk/views/Sheet.tsx';
import { useCommands } from './commands.ts';
import { LANE_KEYS } from './timeline/lane-keys.ts';

// These work in one place only, and so are not commands.
const IN_LANES = LANE_KEYS.map(({ does, keys }): KeyRow => [does, ...keys]);
const IN_PANELS: KeyRow[] = [
  ['Send the action', 'CmdOrCtrl+Enter'],
  ['Zoom a picture or the 3D view', '+', '-'],
  ['Close the focused tab', 'Delete'],
  ['Go to the notices', SHORTCUTS.notices],
];

export function ShortcutsDialog() {
  const menus: Record<string, KeyRow[]> = {};
  for (const { menu, title, shortcut } of useCommands())
    if (shortcut) (menus[menu] ??= []).push([title.replace('…', ''), shortcut]);
  return (
    <Sheet title="Keyboard shortcuts" className="shortcuts" dismissal="Close">
      <div className="shortcut-columns">
        {Object.entries(menus).map(([menu, rows]) => (
          <KeySection key={menu} title={menu} rows={rows} />
        ))}
        <Slot name="shortcutSections" />
        <KeySection title="With the timeline’s lanes focused" rows={IN_LANES} />
        <KeySection title="In a panel" rows={IN_PANELS} />
      </div>
    </Sheet>
  );
}
