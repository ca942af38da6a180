import { z } from 'zod';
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
import { LiveAction, Mode, Names, Notes, View } from '../shapes.ts';
import { viewAt, type Ask } from './view.ts';
import { defineTool, MOVES, Name, READS, SESSION_INPUT, STOPS, VIEW_INPUT, WorldName } from './tool.ts';

const listWorlds = defineTool({
  name: 'list_worlds',
  title: 'List worlds',
  description: 'The worlds that the user configured, and whether a session is open in each. It dials none.',
  annotations: READS,
  input: z.strictObject({}),
  output: z.object({ worlds: z.array(z.object({ name: z.string(), has_session: z.boolean() })) }),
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
  input: z.strictObject({
    world: WorldName,
    action_type: Name.optional().describe('List only this action type.'),
  }),
  output: z.object({
    world: z.string(),
    title: z.string().describe('What the world calls itself.'),
    modes: z.array(Mode),
    embodiments: z.array(
      z.object({
        id: z.string(),
        kind: z.string(),
        description: z.string().optional(),
        action_types: Names,
        channels: Names,
        multi_bind_group: z.string().optional().describe('Those of one group can share a session.'),
      }),
    ),
    channels: z.array(
      z.object({ id: z.string(), modality: z.string(), rate_hz: z.number().nullable(), schema: z.unknown() }),
    ),
    actions: z.array(
      z.object({
        type: z.string(),
        description: z.string().optional(),
        duration: z.enum(['instant', 'extended', 'streaming']).describe('act cannot send a streaming one.'),
        requires_approval: z.boolean(),
        preemption: Names.describe('The first is the default.'),
        max_duration_ms: z.number().optional(),
        params_schema: z.unknown().optional(),
      }),
    ),
    definitions: z.record(z.string(), z.unknown()).describe('What each $ref in the schemas stands for.'),
    safety: z.unknown().describe('The manifest’s safety policy.'),
    notes: Notes,
  }),
  async run(input, { catalogue, sessions }, call) {
    const world = choose('world', catalogue.worlds, input.world);
    return { world: world.name, ...describeWorld(await sessions.manifest(world, call), input.action_type) };
  },
});

const OpenInput = z.strictObject({
  world: WorldName,
  embodiments: z
    .array(Name)
    .max(32)
    .optional()
    .describe('What to control. By default the world’s first; an empty list only watches.'),
  mode: Mode.optional().describe('By default, the first that the world accepts.'),
  channels: z.array(Name).max(256).optional().describe('What to receive. By default, all that you may.'),
  task: z.string().max(4000).optional().describe('What you mean to do. It is shown to whoever approves.'),
});

function choicesFor(
  manifest: WorldManifest,
  input: z.infer<typeof OpenInput>,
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
  output: z.object({
    session: z.string().describe('Pass it to each later call about this session.'),
    world: z.string(),
    mode: Mode,
    embodiments: Names,
    action_types: Names,
    channels: Names,
    idle_timeout_s: z.number(),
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
  input: z.strictObject(SESSION_INPUT),
  output: z.object({
    world: z.string(),
    was_open: z.boolean(),
    actions: z.array(LiveAction).describe('Those that had not finished, and how they ended.'),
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
  input: z.strictObject({ ...SESSION_INPUT, ...VIEW_INPUT }),
  output: z.object({
    world: z.string(),
    observation: z.number().describe('Names this observation to act.'),
    embodiments: Names.describe('Those that you control now.'),
    ...View.shape,
    unfinished_actions: z.array(LiveAction),
  }),
  async run(input, { sessions, readers }, call) {
    const session = sessions.current(input);
    const sight = await viewAt(session.recording.query as Ask, readers.live, 'live', input);
    const { view, moment, pictures, newestNs } = sight;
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
