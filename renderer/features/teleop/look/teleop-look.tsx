import './teleop.css';
import { Gamepad2 } from 'lucide-react';
import { splitUnit } from '#shared/awp/units.ts';
import { clamp } from '#shared/base/clamp.ts';
import { elementName } from '#shared/base/element-names.ts';
import { keysOf, unitOf } from '#shared/control/teleop/field-roles.ts';
import { groupsOf, type Group } from '#shared/control/teleop/mixing.ts';
import { SCREEN_DEADMAN } from '#shared/control/teleop/input.ts';
import { commandChannelOf, type FieldMapping, type Mapping } from '#shared/control/teleop/mapping.ts';
import { useManifest } from '../../../sdk/source.ts';
import { Empty } from '../../../ui/messages.tsx';

/** `GamepadLeftBumper` is "Pad left bumper", and `KeyW` is "W". */
export function buttonLabel(name: string): string {
  if (name === SCREEN_DEADMAN) return 'On screen';
  return name
    .replace(/^(Key|Digit)/, '')
    .replace(/^Gamepad(Dpad)?/, (_, dpad) => (dpad ? 'D-pad' : 'Pad'))
    .replace(/^(Shift|Control|Alt|Meta)(Left|Right)$/, '$2 $1')
    .replace(/(?<=[a-z])[A-Z\d]/g, (letter) => ` ${letter.toLowerCase()}`);
}

const alternatives = new Intl.ListFormat('en-GB', { type: 'disjunction' });

/** Buttons of which any one will do, for a sentence that calls the on-screen dead-man `onScreen`. */
export function anyButtonOf(names: string[], onScreen = buttonLabel(SCREEN_DEADMAN)): string {
  return alternatives.format(names.map((name) => (name === SCREEN_DEADMAN ? onScreen : buttonLabel(name))));
}

/** Returns the function that labels a field of this mapping. */
export function useFieldLabel(mapping: Mapping | undefined) {
  const manifest = useManifest();
  const schema = manifest && mapping && commandChannelOf(manifest, mapping.type)?.schema;
  return (field: FieldMapping): { label: string; unit?: string } => {
    const name = [field.field, ...(field.member ?? [])].map((key) => splitUnit(key).name).join('.');
    const label =
      field.index === undefined ? name : (elementName(schema, keysOf(field)) ?? `${name}[${field.index}]`);
    return { label, unit: unitOf(field) };
  };
}

/** Returns the function that says what a group's sticks move. It says nothing where there is only one group. */
export function useGroupLabel(mapping: Mapping) {
  const fieldLabel = useFieldLabel(mapping);
  return (group: Group): string | undefined => {
    if (groupsOf(mapping).length < 2) return undefined;
    if (group === 'cartesian') return `jog ${mapping.cartesian?.link ?? ''}`;
    const fields = mapping.fields.filter((field) => (field.group ?? 0) === group);
    return fields.map((field) => fieldLabel(field).label).join(', ');
  };
}

/** A signed share of full scale, drawn from the middle. */
export function Deflection({ share, tone = 'accent' }: { share: number; tone?: 'accent' | 'teal' }) {
  const half = clamp(share || 0, -1, 1) * 50;
  return (
    <span className="deflection" data-tone={tone}>
      <span style={{ left: `${50 + Math.min(0, half)}%`, width: `${Math.abs(half)}%` }} />
    </span>
  );
}

export function NothingToDrive() {
  return (
    <Empty icon={Gamepad2} title="Nothing here can be driven">
      That needs an embodiment with a command channel that takes JSON, in streaming time, or with the{' '}
      <code>input_chunk</code> action.
    </Empty>
  );
}
