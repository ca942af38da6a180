import { findActionType, findChannel } from '../awp/manifest.ts';
import type { Channel, WorldManifest } from '../awp/schemas/manifest.ts';
import { carriesAudio, carriesEvents, carriesImages } from '../awp/tables/modalities.ts';
import type { Profile } from '../awp/tables/profiles.ts';
import { SCREEN_ACTIONS } from '../screen/profile.ts';
import { error, type Fault } from './rule.ts';

const UNCHECKED_COMMANDS = error(
  'AWP-ROB-001',
  'A robot’s envelope does not check commands',
  'Check them, and declare enforcement as command_check or both.',
);
const UNMEASURED = error(
  'AWP-ROB-002',
  'A robot’s limit on space or speed is not measured',
  'Watch the actual motion, and declare enforcement as both.',
);
const BASIS_LIMIT = error(
  'AWP-ROB-005',
  'A robot does not limit the age of a basis to 500 ms',
  'Offer streaming, and set safety_policy.max_basis_age_ms to 500 or less.',
);
const ENDLESS = error(
  'AWP-ROB-007',
  'A robot’s extended action has no longest duration',
  'Declare max_duration_ms.',
);
const NO_INITIAL_STATE = error(
  'AWP-SIM-001',
  'A simulator lists no initial state',
  'List in initial_states what world.reset can return to.',
);
const SIM_LACKS = [
  ['seed', error('AWP-REP-001', 'A simulator cannot be seeded', 'Offer the capability seed.')],
  ['snapshot', error('AWP-REP-002', 'A simulator has no snapshots', 'Offer the capability snapshot.')],
  ['replay', error('AWP-REP-003', 'A simulator cannot be replayed', 'Offer the capability replay.')],
] as const;
const GUI_CHANNELS = error(
  'AWP-GUI-001',
  'A GUI world lacks a channel',
  'Offer screenshot as image/jpeg or image/raw, and dom or a11y_tree as text/event+json.',
);
const GUI_ACTIONS = error(
  'AWP-GUI-002',
  'A GUI world lacks an action type',
  'Offer all five of the profile.',
);
const GUI_MODE = error('AWP-GUI-003', 'A GUI world does not stream', 'Add streaming to time_models.');
const GUI_SAFE_STATE = error(
  'AWP-GUI-005',
  'A GUI world’s safe state is not hold within 10 s',
  'Set its behavior to hold, and its watchdog_ms to 10000 or less.',
);
const MEDIA = error(
  'AWP-AV-001',
  'The media channels do not meet the realtime-av profile',
  'Offer pictures at 15 Hz or more, or audio, and declare stale_after_ms on each.',
);

export const isMedia = (channel: Channel) => carriesImages(channel) || carriesAudio(channel);

/** What a manifest lacks for each profile. */
export const PROFILE_FAULTS: Record<Profile, (manifest: WorldManifest) => Generator<Fault>> = {
  *robotics({ safety_policy, action_schemas, time_models }) {
    const { envelopes, max_basis_age_ms } = safety_policy;
    for (const { embodiment, enforcement = 'command_check', spatial, max_velocity_mps } of envelopes) {
      const detail = `That of “${embodiment}” is ${enforcement}.`;
      if (enforcement === 'measured') yield [UNCHECKED_COMMANDS, detail];
      if (enforcement === 'command_check' && (spatial ?? max_velocity_mps)) yield [UNMEASURED, detail];
    }
    if (!time_models.includes('streaming')) yield [BASIS_LIMIT, 'In lockstep the limit is only advisory.'];
    else if ((max_basis_age_ms ?? Infinity) > 500)
      yield [BASIS_LIMIT, `max_basis_age_ms is ${max_basis_age_ms ?? 'absent'}.`];
    for (const { type, duration, max_duration_ms } of action_schemas)
      if (duration === 'extended' && max_duration_ms === undefined) yield [ENDLESS, `It is ${type}.`];
  },

  *sim({ initial_states, capabilities }) {
    if (!initial_states) yield [NO_INITIAL_STATE, 'The manifest has no initial_states.'];
    for (const [name, rule] of SIM_LACKS)
      if (!capabilities?.[name]) yield [rule, `capabilities.${name} is not true.`];
  },

  *gui(manifest) {
    if (!carriesImages(findChannel(manifest, 'screenshot'))) yield [GUI_CHANNELS, 'It has no screenshot.'];
    if (!['dom', 'a11y_tree'].some((id) => carriesEvents(findChannel(manifest, id))))
      yield [GUI_CHANNELS, 'It has neither dom nor a11y_tree.'];
    const lacking = SCREEN_ACTIONS.filter((type) => !findActionType(manifest, type));
    if (lacking.length > 0) yield [GUI_ACTIONS, `It has no ${lacking.join(', ')}.`];
    if (!manifest.time_models.includes('streaming')) yield [GUI_MODE, 'It offers only lockstep.'];
    const safe = manifest.safety_policy.safe_state;
    if (safe?.behavior !== 'hold' || safe.watchdog_ms > 10_000)
      yield [GUI_SAFE_STATE, safe ? `It is ${safe.behavior} after ${safe.watchdog_ms} ms.` : 'It has none.'];
  },

  *'realtime-av'({ observation_channels }) {
    const media = observation_channels
      .filter(isMedia)
      .filter((channel) => carriesAudio(channel) || (channel.rate_hz ?? 0) >= 15);
    if (media.length === 0) yield [MEDIA, 'There is no such channel.'];
    for (const { id, stale_after_ms } of media)
      if (stale_after_ms === undefined) yield [MEDIA, `${id} has no stale_after_ms.`];
  },
};
