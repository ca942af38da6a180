import { use } from 'react';
import { SCREEN_DEADMAN } from '#shared/control/teleop/input.ts';
import { SourceContext } from '../../sdk/source.ts';
import { KeySection, type KeyRow } from '../../sdk/views/KeySection.tsx';
import { buttonLabel, useFieldLabel } from './look/teleop-look.tsx';
import { useMappings } from './state/mappings.ts';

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

const PROPOSED_KEYS = (
  <KeySection title="Driving, until you change the mapping" rows={[...PROPOSED, DISARM]} />
);

/** The keys of the mapping in use. */
export const DrivingKeys = () => (use(SourceContext) ? <MappedKeys /> : PROPOSED_KEYS);

function MappedKeys() {
  const [mapping] = useMappings().mappings;
  const fieldLabel = useFieldLabel(mapping);
  if (!mapping) return PROPOSED_KEYS;
  const rows: KeyRow[] = [
    ['Dead-man: hold to move', ...keysOf(mapping.deadman)],
    ...mapping.fields.map((field): KeyRow => [
      `${fieldLabel(field).label}, + and −`,
      ...[field.positive, field.negative].flatMap(keysOf),
    ]),
    ['Fast', ...keysOf(mapping.fast)],
    ['Next group of fields', ...keysOf(mapping.nextGroup)],
    ...mapping.actions.map(({ type, params, buttons }): KeyRow => [
      `${type} ${JSON.stringify(params)}`,
      ...keysOf(buttons),
    ]),
    ...Object.entries(mapping.episodes).map(([mark, buttons]): KeyRow => [
      `Episode: ${mark}`,
      ...keysOf(buttons),
    ]),
  ];
  return (
    <KeySection
      title={`Driving ${mapping.embodiment}`}
      rows={[...rows.filter((row) => row.length > 1), DISARM]}
    />
  );
}
