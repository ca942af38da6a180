import type { AdminOperation, Task, TimeModel } from './schemas/common.ts';
import type { Channel, WorldManifest } from './schemas/manifest.ts';
import type { Subscription } from './schemas/session.ts';

export interface SessionChoices {
  mode: TimeModel;
  /** None makes an observer; several make a multi-bind session. */
  embodiments: string[];
  subscribe: Subscription[];
  admin?: AdminOperation[];
  seed?: number;
  task?: Task;
  /** Keep frames on the control connection even where the world offers a stream. */
  inlineOnly?: boolean;
}

/** The observation channels that a session with these embodiments can expect to be granted. */
export function readableChannels(manifest: WorldManifest, embodiments: string[]): Channel[] {
  const own = manifest.embodiments
    .filter(({ id }) => embodiments.includes(id))
    .flatMap(({ channels }) => channels);
  return manifest.observation_channels.filter(({ id }) => embodiments.length === 0 || own.includes(id));
}

/** Every readable channel, in the world's first time model; an agent takes the first embodiment. */
export function defaultChoices(manifest: WorldManifest, role: 'agent' | 'observer'): SessionChoices {
  const embodiments = manifest.embodiments.slice(0, role === 'agent' ? 1 : 0).map(({ id }) => id);
  return {
    mode: manifest.time_models[0] ?? 'streaming',
    embodiments,
    subscribe: readableChannels(manifest, embodiments).map(({ id }) => ({ channel: id })),
  };
}

/** Earlier choices, less whatever the manifest no longer offers. */
export function fitChoices(manifest: WorldManifest, choices: SessionChoices): SessionChoices {
  const embodiments = choices.embodiments.filter((chosen) =>
    manifest.embodiments.some(({ id }) => id === chosen),
  );
  const readable = readableChannels(manifest, embodiments);
  return {
    ...choices,
    mode:
      manifest.time_models.find((mode) => mode === choices.mode) ?? defaultChoices(manifest, 'observer').mode,
    embodiments,
    subscribe: choices.subscribe.filter(({ channel }) => readable.some(({ id }) => id === channel)),
  };
}

/** The admin grants that could be of use in such a session. */
export function offeredAdmin(manifest: WorldManifest, mode: TimeModel, isAgent: boolean): AdminOperation[] {
  const isOffered: Record<AdminOperation, boolean | undefined> = {
    snapshot: manifest.capabilities?.snapshot,
    restore: manifest.capabilities?.snapshot,
    reset: manifest.initial_states !== undefined,
    tick: isAgent && mode === 'lockstep' && manifest.tick_authority === 'any_session',
  };
  return (Object.keys(isOffered) as AdminOperation[]).filter((operation) => isOffered[operation]);
}

export const textTask = (text: string): Task | undefined =>
  text.trim() === '' ? undefined : { content: [{ type: 'text', text }] };

/** Whether what was typed may be sent as a seed; none is fine too. */
export const isSeed = (seed: unknown) =>
  seed === undefined || (Number.isSafeInteger(seed) && Number(seed) >= 0);
