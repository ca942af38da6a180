import { SCREEN_DEADMAN } from '#shared/teleop/input.ts';
import type { Mapping } from '#shared/teleop/mapping.ts';
import { buttonLabel, fieldLabel } from '../../ui/teleop-look.tsx';

export type KeyRow = [does: string, ...keys: string[]];

/** What a new mapping proposes, for when no world is open. */
const PROPOSED: KeyRow[] = [
  ['Dead-man: hold to move', 'Space'],
  ['Left stick', 'W', 'A', 'S', 'D'],
  ['Right stick', 'E', 'J', 'Q', 'L'],
  ['Fast', 'Left Shift'],
  ['Close or open the gripper', 'C', 'O'],
];
const DISARM: KeyRow = ['Disarm', 'Escape'];

/** All the keys that do one thing, on one cap. */
function keysOf(buttons: string[]): string[] {
  const keys = buttons.filter((name) => name !== SCREEN_DEADMAN && !name.startsWith('Gamepad'));
  return keys.length > 0 ? [keys.map(buttonLabel).join(' or ')] : [];
}

/** The keys of the mapping in use, under their heading. */
export function drivingKeys(mapping: Mapping | undefined): Record<string, KeyRow[]> {
  if (!mapping) return { 'Driving, until you change the mapping': [...PROPOSED, DISARM] };
  const rows: KeyRow[] = [
    ['Dead-man: hold to move', ...keysOf(mapping.deadman)],
    ...mapping.fields.map((field): KeyRow => [
      `${fieldLabel(field).label}, + and −`,
      ...[field.positive, field.negative].flatMap(keysOf),
    ]),
    ['Fast', ...keysOf(mapping.fast)],
    ...mapping.actions.map(({ type, params, buttons }): KeyRow => [
      `${type} ${JSON.stringify(params)}`,
      ...keysOf(buttons),
    ]),
    ...Object.entries(mapping.episodes).map(([mark, buttons]): KeyRow => [
      `Episode: ${mark}`,
      ...keysOf(buttons),
    ]),
  ];
  return { [`Driving ${mapping.embodiment}`]: [...rows.filter((row) => row.length > 1), DISARM] };
}
