import { Fragment, use } from 'react';
import type { Mapping } from '#shared/teleop/mapping.ts';
import { useMappings } from '../../state/mappings.ts';
import { SourceContext } from '../../state/source.ts';
import { useCommands } from '../commands.ts';
import { shortcutLabel, SHORTCUTS } from '../shortcuts.ts';
import { LANE_KEYS } from '../timeline/lane-keys.ts';
import { Sheet } from './Sheet.tsx';
import { drivingKeys, type KeyRow } from './driving-keys.ts';

/** Keys that work in one place only, and so are not commands. */
const LOCAL_KEYS: Record<string, KeyRow[]> = {
  Inbox: [
    ['Approve', SHORTCUTS.approve],
    ['Deny', SHORTCUTS.deny],
    ['Choose a request, in the list', 'ArrowUp', 'ArrowDown'],
  ],
  'With the timeline’s lanes focused': LANE_KEYS.map(({ does, keys }): KeyRow => [does, ...keys]),
  'In a panel': [
    ['Send the action', 'CmdOrCtrl+Enter'],
    ['Zoom a picture or the 3D view', '+', '-'],
    ['Close the focused tab', 'Delete'],
    ['Go to the notices', SHORTCUTS.notices],
  ],
};

export function ShortcutsDialog() {
  return use(SourceContext) ? <ShortcutsInWorld /> : <Shortcuts />;
}

function ShortcutsInWorld() {
  return <Shortcuts mapping={useMappings().mappings[0]} />;
}

function Shortcuts({ mapping }: { mapping?: Mapping }) {
  const menus: Record<string, KeyRow[]> = {};
  for (const { menu, title, shortcut } of useCommands())
    if (shortcut) (menus[menu] ??= []).push([title.replace('…', ''), shortcut]);
  return (
    <Sheet title="Keyboard shortcuts" className="shortcuts" dismissal="Close">
      <div className="shortcut-columns">
        {Object.entries({ ...menus, ...drivingKeys(mapping), ...LOCAL_KEYS }).map(([place, rows]) => (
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
