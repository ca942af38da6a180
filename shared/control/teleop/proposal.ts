// A first mapping, guessed from a manifest. AWP does not say what a field means, so the user confirms it.
import { isPicture, roleOf } from '../../codecs/registry.ts';
import type { Channel, Embodiment, WorldManifest } from '../../awp/schemas/manifest.ts';
import { numberAt } from '../../base/json.ts';
import {
  commandChannelOf,
  INPUT_CHUNK,
  MAPPING_FORMAT,
  MAPPING_VERSION,
  type ActionButton,
  type Mapping,
} from './mapping.ts';
import { chunkLimits } from './mixing.ts';
import { gripParam } from './gripper.ts';
import { proposeButtons } from './proposed-buttons.ts';
import { proposeFields, RESPONSE } from './proposed-fields.ts';
import { setpointConstants, takesSetpoints } from './setpoint-schema.ts';

/** Close and open, for a gripper whose action takes one bounded number. */
function proposeGripper(manifest: WorldManifest, driven: Embodiment): ActionButton[] {
  const group = driven.multi_bind_group;
  const reachable = manifest.embodiments.filter(
    (each) => each === driven || (group !== undefined && each.multi_bind_group === group),
  );
  for (const { id: embodiment, action_types } of reachable) {
    for (const type of action_types) {
      const { key, schema } = gripParam(manifest, type) ?? {};
      const [closed, open] = [numberAt(schema, 'minimum'), numberAt(schema, 'maximum')];
      if (key === undefined || closed === undefined || open === undefined) continue;
      return [
        { buttons: ['GamepadSouth', 'KeyC'], embodiment, type, params: { [key]: closed } },
        { buttons: ['GamepadNorth', 'KeyO'], embodiment, type, params: { [key]: open } },
      ];
    }
  }
  return [];
}

/** One for each way in which the embodiment can be driven, command channels first. */
export function proposeMappings(
  manifest: WorldManifest,
  embodimentId: string,
  isLockstep: boolean,
): Mapping[] {
  const embodiment = manifest.embodiments.find(({ id }) => id === embodimentId);
  const views = manifest.observation_channels.filter(({ id }) => embodiment?.channels.includes(id));
  // A reserved channel, such as the transforms, is the last resort.
  const own = views.filter(({ id }) => !id.startsWith('awp.'));
  const inRole = (role: string) => own.find((channel) => roleOf(channel) === role);
  const view = inRole('color') ?? own.find(isPicture) ?? inRole('proprioception') ?? views[0];
  if (!embodiment || !view) return [];
  const propose = (type: string, channel?: Channel): Mapping => {
    const fields = channel ? proposeFields(manifest, embodiment, channel) : [];
    const hasGroups = fields.some(({ group }) => group);
    return {
      format: MAPPING_FORMAT,
      version: MAPPING_VERSION,
      embodiment: embodiment.id,
      type,
      params: {},
      fields,
      constants: channel ? setpointConstants(manifest, channel) : {},
      chunk: { ...RESPONSE, slotMs: 50, mouseScale: 1 },
      viewChannel: view.id,
      slowFactor: 0.4,
      actions: channel ? proposeGripper(manifest, embodiment) : [],
      ...proposeButtons(channel ? [] : chunkLimits(manifest).keys, hasGroups),
    };
  };
  const streamed = embodiment.action_types.flatMap((type) => {
    const channel = isLockstep ? undefined : commandChannelOf(manifest, type);
    return channel && takesSetpoints(manifest, channel) ? [propose(type, channel)] : [];
  });
  return embodiment.action_types.includes(INPUT_CHUNK) ? [...streamed, propose(INPUT_CHUNK)] : streamed;
}
