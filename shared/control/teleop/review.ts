// What is wrong with a mapping for a world. Paths point into the mapping, so an editor can mark the place.
import { findActionType, preemptionPolicies } from '../../awp/manifest.ts';
import type { WorldManifest } from '../../awp/schemas/manifest.ts';
import { unitAt } from '../../awp/units.ts';
import { pointerKeys } from '../../base/json.ts';
import type { Violation } from '../../base/problem.ts';
import {
  commandChannelOf,
  INPUT_CHUNK,
  type ActionButton,
  type FieldMapping,
  type Mapping,
} from './mapping.ts';
import { controlsOf, groupsOf, reservedButtons } from './mixing.ts';
import { fieldNames, takesSetpoints } from './setpoint-schema.ts';

/** Held with a driving key, a modifier makes a shortcut, and Control with Q quits. macOS reports Caps Lock as held while it is on. */
const UNUSABLE_KEY = /^(Control|Alt|Meta)(Left|Right)$|^CapsLock$/;

export const keyObjection = (name: string): string | undefined =>
  UNUSABLE_KEY.test(name)
    ? 'Control, Alt, Command and Caps Lock cannot drive, since the system has its own uses for them. Shift can.'
    : undefined;

function fieldFault(
  { field, member = [], index, kind, measured, min, max }: FieldMapping,
  all: FieldMapping[],
  known: string[],
): string | undefined {
  const indexes = all
    .filter((other) => other.field === field && (other.member ?? []).join('/') === member.join('/'))
    .map((other) => other.index);
  if (known.length > 0 && !known.includes(field)) return `the channel has no field ${field}`;
  if (indexes.filter((other) => other === index || index === undefined).length > 1) return 'is mapped twice';
  if (index && !indexes.includes(index - 1)) return `${field} lacks element ${index - 1}`;
  if ((min ?? -Infinity) > (max ?? Infinity)) return 'has a minimum above its maximum';
  if (kind === 'position')
    return measured ? undefined : 'is a position, and needs a measured value to start from';
  return (min ?? 0) > 0 || (max ?? 0) < 0
    ? `is ${kind === 'velocity' ? 'a velocity' : kind}, and must be able to rest at zero`
    : undefined;
}

/** A velocity's measured value is mostly a velocity too, which says nothing of where the joint is. */
const measuresPosition = ({ kind, measured }: FieldMapping) =>
  measured !== undefined &&
  (kind === 'position' || ['rad', 'm'].includes(unitAt(pointerKeys(measured.path)) ?? ''));

/** Each of these prevents arming. */
export function mappingFaults(mapping: Mapping, manifest: WorldManifest): Violation[] {
  const faults: Violation[] = [];
  const add = (path: string, message: string | false | undefined) =>
    message && faults.push({ path, message });
  const lacks = ({ embodiment, type }: Mapping | ActionButton) =>
    !manifest.embodiments.some(({ id, action_types }) => id === embodiment && action_types.includes(type)) &&
    `${embodiment} has no action type ${type}`;

  add('/type', lacks(mapping));
  add(
    '/viewChannel',
    !manifest.observation_channels.some(({ id }) => id === mapping.viewChannel) &&
      'is not a channel of this world',
  );
  for (const [at, action] of mapping.actions.entries()) add(`/actions/${at}`, lacks(action));
  if (mapping.type !== INPUT_CHUNK) {
    const channel = commandChannelOf(manifest, mapping.type);
    add('/type', !(channel && takesSetpoints(manifest, channel)) && 'has no command channel that takes JSON');
    add('/fields', mapping.fields.length === 0 && 'is empty');
    for (const [at, field] of mapping.fields.entries())
      add(`/fields/${at}`, fieldFault(field, mapping.fields, channel ? fieldNames(manifest, channel) : []));
    add('/nextGroup', groupsOf(mapping).length > 1 && mapping.nextGroup.length === 0 && 'needs a button');
    for (const { name, type } of mapping.cartesian?.chain ?? [])
      add(
        '/cartesian',
        type !== 'fixed' &&
          !mapping.fields.some((field) => field.joint === name && measuresPosition(field)) &&
          `needs a field for the joint ${name}, whose measured value is its position in radians or metres`,
      );
  }
  const reserved = reservedButtons(mapping);
  const used = [
    ...reserved,
    ...controlsOf(mapping).flatMap(({ positive, negative }) => [...positive, ...negative]),
  ];
  for (const button of new Set(reserved))
    add('', used.indexOf(button) !== used.lastIndexOf(button) && `${button} has two jobs`);
  add('', used.map(keyObjection).find(Boolean));
  return faults;
}

/** What a button's action does to the drive, if they share a concurrency group (AWP-PRE-006). */
export function clashWithDrive(
  action: ActionButton,
  mapping: Mapping,
  manifest: WorldManifest,
): 'preempts' | 'waits' | 'is-refused' | undefined {
  const [own, drive] = [findActionType(manifest, action.type), findActionType(manifest, mapping.type)];
  if (!own || !drive || own.concurrency_group !== drive.concurrency_group) return undefined;
  if (own.concurrency_group === undefined && action.embodiment !== mapping.embodiment) return undefined;
  const [policy] = preemptionPolicies(own);
  if (policy === 'queue') return 'waits';
  return policy === 'reject' ? 'is-refused' : 'preempts';
}

/** What a session must bind and subscribe to for this mapping. */
export const needsOf = ({ embodiment, actions, viewChannel, fields }: Mapping) => ({
  embodiments: [...new Set([embodiment, ...actions.map((action) => action.embodiment)])],
  channels: [...new Set([viewChannel, ...fields.flatMap(({ measured }) => measured?.channel ?? [])])],
});
