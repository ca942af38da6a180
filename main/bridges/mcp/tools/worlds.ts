import Type, { Optional, type Static } from 'typebox';
import type { TimeModel } from '#shared/awp/schemas/common.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import {
  defaultChoices,
  offeredAdmin,
  readableChannels,
  type SessionChoices,
  textTask,
} from '#shared/awp/choices.ts';
import { choose } from '../catalogue.ts';
import { describeWorld } from '../description.ts';
import { byName, described, exactly, nullable, oneOf } from '../schema-parts.ts';
import { LiveAction, Mode, Names, Notes, View } from '../shapes.ts';
import { viewAt, type Ask } from './view.ts';
import { defineTool, MOVES, Name, READS, SESSION_INPUT, STOPS, VIEW_INPUT, WorldName } from './tool.ts';

const listWorlds = defineTool({
  name: 'list_worlds',
  title: 'List worlds',
  description: 'The worlds that the user configured, and whether a session is open in each. It dials none.',
  annotations: READS,
  input: exactly({}),
  output: exactly({ worlds: Type.Array(exactly({ name: Type.String(), has_session: Type.Boolean() })) }),
  run: (_, { catalogue, sessions }) => ({
    worlds: catalogue.worlds.map((world) => ({
      name: world.name,
      has_session: sessions.openIn(world).length > 0,
    })),
  }),
});

const describe = defineTool({
  name: 'describe_world',
  title: 'Describe a world',
  description:
    'A world’s embodiments, channels, action types with the schemas of their params, and safety limits. It needs no session.',
  annotations: READS,
  input: exactly({
    world: WorldName,
    action_type: Optional(described(Name, 'List only this action type.')),
  }),
  output: exactly({
    world: Type.String(),
    title: Type.String({ description: 'What the world calls itself.' }),
    modes: Type.Array(Mode),
    embodiments: Type.Array(
      exactly({
        id: Type.String(),
        kind: Type.String(),
        description: Optional(Type.String()),
        action_types: Names,
        channels: Names,
        multi_bind_group: Optional(Type.String({ description: 'Those of one group can share a session.' })),
      }),
    ),
    channels: Type.Array(
      exactly({
        id: Type.String(),
        modality: Type.String(),
        rate_hz: nullable(Type.Number()),
        schema: Type.Unknown(),
      }),
    ),
    actions: Type.Array(
      exactly({
        type: Type.String(),
        description: Optional(Type.String()),
        duration: oneOf(['instant', 'extended', 'streaming'], {
          description: 'act cannot send a streaming one.',
        }),
        requires_approval: Type.Boolean(),
        preemption: described(Names, 'The first is the default.'),
        max_duration_ms: Optional(Type.Number()),
        params_schema: Optional(Type.Unknown()),
      }),
    ),
    definitions: byName(Type.Unknown(), { description: 'What each $ref in the schemas stands for.' }),
    safety: Type.Unknown({ description: 'The manifest’s safety policy.' }),
    notes: Notes,
  }),
  async run(input, { catalogue, sessions }, call) {
    const world = choose('world', catalogue.worlds, input.world);
    return { world: world.name, ...describeWorld(await sessions.manifest(world, call), input.action_type) };
  },
});

const OpenInput = exactly({
  world: WorldName,
  embodiments: Optional(
    Type.Array(Name, {
      maxItems: 32,
      description: 'What to control. By default the world’s first; an empty list only watches.',
    }),
  ),
  mode: Optional(described(Mode, 'By default, the first that the world accepts.')),
  channels: Optional(
    Type.Array(Name, { maxItems: 256, description: 'What to receive. By default, all that you may.' }),
  ),
  task: Optional(
    Type.String({ maxLength: 4000, description: 'What you mean to do. It is shown to whoever approves.' }),
  ),
});

function choicesFor(
  manifest: WorldManifest,
  input: Static<typeof OpenInput>,
  mode: TimeModel,
): SessionChoices {
  const embodiments = [...new Set(input.embodiments ?? defaultChoices(manifest, 'agent').embodiments)];
  const channels = input.channels ?? readableChannels(manifest, embodiments).map(({ id }) => id);
  return {
    mode,
    embodiments,
    subscribe: [...new Set(channels)].map((channel) => ({ channel })),
    admin: offeredAdmin(manifest, mode, embodiments.length > 0).filter((operation) => operation === 'tick'),
    task: manifest.capabilities?.task ? textTask(input.task ?? '') : undefined,
  };
}

const openSession = defineTool({
  name: 'open_session',
  title: 'Open a session',
  description:
    'Takes control of an embodiment, or only watches. Nothing moves yet. The session is recorded, and a person may watch, stop you or take over. It is closed, and its actions are cancelled, if you call no tool for `idle_timeout_s`.',
  annotations: { ...MOVES, destructiveHint: false },
  input: OpenInput,
  output: exactly({
    session: Type.String({ description: 'Pass it to each later call about this session.' }),
    world: Type.String(),
    mode: Mode,
    embodiments: Names,
    action_types: Names,
    channels: Names,
    idle_timeout_s: Type.Number(),
    notes: Notes,
  }),
  async run(input, { catalogue, sessions, readers, idleS }, call) {
    const world = choose('world', catalogue.worlds, input.world);
    // Left to the first observation, starting the reader and the store's queries would make it too old to act on.
    const warmed = readers.live.warmUp();
    const session = await sessions.open(world, call, (manifest) => {
      const [first = 'streaming', ...others] = input.mode ? [input.mode] : manifest.time_models;
      return [choicesFor(manifest, input, first), ...others.map((mode) => choicesFor(manifest, input, mode))];
    });
    await Promise.allSettled([warmed, session.recording.query('moment', {}, 'live')]);
    const { manifest, granted, embodiments, isLockstep } = session.terms;
    const observed = new Set(manifest.observation_channels.map(({ id }) => id));
    return {
      session: session.handle,
      world: world.name,
      mode: isLockstep ? ('lockstep' as const) : ('streaming' as const),
      embodiments,
      action_types: granted.action_types,
      channels: granted.channels.map(({ channel }) => channel).filter((channel) => observed.has(channel)),
      idle_timeout_s: idleS,
      notes: [
        ...session.link.status.shortfalls,
        ...(isLockstep
          ? [`Time passes only when ${embodiments.length > 0 ? 'you call tick' : 'an agent ticks'}.`]
          : []),
        ...(input.task && !manifest.capabilities?.task
          ? ['This world takes no task, so none was sent.']
          : []),
      ],
    };
  },
});

const closeSession = defineTool({
  name: 'close_session',
  title: 'Close a session',
  description: 'Cancels what is still running, releases the embodiment and finishes the recording.',
  annotations: STOPS,
  input: exactly(SESSION_INPUT),
  output: exactly({
    world: Type.String(),
    was_open: Type.Boolean(),
    actions: Type.Array(LiveAction, { description: 'Those that had not finished, and how they ended.' }),
    notes: Notes,
  }),
  async run(input, { catalogue, sessions }) {
    const session = sessions.find(input);
    const world = session?.world ?? choose('world', catalogue.worlds, input.world);
    if (!session) return { world: world.name, was_open: false, actions: [], notes: [] };
    const was_open = session.isOpen;
    const { unfinished } = session.actions;
    const notes = await sessions.close(session, {
      kind: 'session-lost',
      title: 'The assistant closed the session',
    });
    const actions = unfinished.map(({ action_id }) => session.actions.get(action_id));
    return { world: world.name, was_open, actions, notes };
  },
});

const observe = defineTool({
  name: 'observe',
  title: 'Observe',
  description:
    'The newest frame of each channel, with its age: a downscaled picture, and structured state. Observe before you act.',
  annotations: READS,
  input: exactly({ ...SESSION_INPUT, ...VIEW_INPUT }),
  output: exactly({
    world: Type.String(),
    observation: Type.Number({ description: 'Names this observation to act.' }),
    embodiments: described(Names, 'Those that you control now.'),
    ...View.properties,
    unfinished_actions: Type.Array(LiveAction),
  }),
  async run(input, { sessions, readers }, call) {
    const session = sessions.current(input);
    const result = await viewAt(session.recording.query as Ask, readers.live, 'live', input);
    const { view, moment, pictures, newestNs } = result;
    pictures.forEach(call.attach);
    const fault = moment.storeProblem ? [`${moment.storeProblem.title}. Tell the user.`] : [];
    return {
      world: session.world.name,
      observation: session.noteObservation(newestNs),
      embodiments: session.terms.embodiments,
      ...view,
      unfinished_actions: session.actions.unfinished,
      notes: [...session.warnings, ...fault, ...view.notes],
    };
  },
});

export const WORLD_TOOLS = [listWorlds, describe, openSession, closeSession, observe];
