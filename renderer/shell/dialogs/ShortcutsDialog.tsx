import { Fragment } from 'react';
import { useCommands } from '../commands.ts';
import { shortcutLabel, SHORTCUTS } from '../shortcuts.ts';
import { LANE_KEYS } from '../timeline/lane-keys.ts';
import { Sheet } from './Sheet.tsx';

type Row = [does: string, ...keys: string[]];

/** Keys that work in one place only, and so are not commands. */
const LOCAL_KEYS: Record<string, Row[]> = {
  Inbox: [
    ['Approve', SHORTCUTS.approve],
    ['Deny', SHORTCUTS.deny],
    ['Choose a request, in the list', 'ArrowUp', 'ArrowDown'],
  ],
  'Driving, until you change the mapping': [
    ['Dead-man: hold to move', 'Space'],
    ['Left stick', 'W', 'A', 'S', 'D'],
    ['Right stick', 'E', 'J', 'Q', 'L'],
    ['Fast', 'Left Shift'],
    ['Close or open the gripper', 'C', 'O'],
    ['Disarm', 'Escape'],
  ],
  'With the timeline’s lanes focused': LANE_KEYS.map(({ does, keys }): Row => [does, ...keys]),
  'In a panel': [
    ['Send the action', 'CmdOrCtrl+Enter'],
    ['Zoom a picture or the 3D view', '+', '-'],
    ['Close the focused tab', 'Delete'],
  ],
};

export function ShortcutsDialog() {
  const menus: Record<string, Row[]> = {};
  for (const { menu, title, shortcut } of useCommands())
    if (shortcut) (menus[menu] ??= []).push([title.replace('…', ''), shortcut]);
  return (
    <Sheet title="Keyboard shortcuts" className="shortcuts" dismissal="Close">
      <div className="shortcut-columns">
        {Object.entries({ ...menus, ...LOCAL_KEYS }).map(([place, rows]) => (
          <section key={place}>
            <h3 className="heading">{place}</h3>
            <dl>
              {rows.map(([does, ...keys], index) => (
                <Fragment key={index}>
                  <dt className="clip">{does}</dt>
                  <dd>
                    {keys.map((key) => (
                      <kbd key={key} className="key">
                        {shortcutLabel(key)}
                      </kbd>
                    ))}
                  </dd>
                </Fragment>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Sheet>
  );
}
