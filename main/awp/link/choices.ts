// Declines what the manifest already rules out, in plainer words than a world's error would have.
import type { SessionChoices } from '#shared/awp/choices.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import type { SessionOpen } from '#shared/awp/schemas/session.ts';
import { declined } from '#shared/base/problem.ts';

export function requireOffered(what: string, names: string[], offered: string[]): void {
  const known = new Set(offered);
  const unknown = names.find((name) => !known.has(name));
  if (unknown === undefined) return;
  const advice = offered.length > 0 ? `Choose from: ${offered.join(', ')}.` : undefined;
  throw declined(`The world has no ${what} “${unknown}”`, { advice });
}

export function requireChannels(manifest: WorldManifest, names: string[]): void {
  const offered = manifest.observation_channels.map(({ id }) => id);
  requireOffered('observation channel', names, offered);
}

/** A world may ignore a seed or a task that it does not support, and the user would never know. */
export function requireCapability(manifest: WorldManifest, name: 'seed' | 'task' | 'snapshot'): void {
  if (manifest.capabilities?.[name]) return;
  throw declined(`The world does not support ${name}s`, {
    detail: `Its manifest does not set capabilities.${name}.`,
  });
}

export function requireChoices(manifest: WorldManifest, choices: SessionChoices): void {
  const { mode, embodiments, subscribe, seed, task } = choices;
  const offered = manifest.embodiments.map(({ id }) => id);
  const channels = subscribe.map(({ channel }) => channel);
  requireOffered('time model', [mode], manifest.time_models);
  requireOffered('embodiment', embodiments, offered);
  requireChannels(manifest, channels);
  if (seed !== undefined) requireCapability(manifest, 'seed');
  if (task !== undefined) requireCapability(manifest, 'task');

  const groups = manifest.embodiments
    .filter(({ id }) => embodiments.includes(id))
    .map(({ multi_bind_group }) => multi_bind_group);
  if (groups.length > 1 && groups.some((group) => group === undefined || group !== groups[0])) {
    throw declined('These embodiments cannot be bound together', {
      detail: 'They are not in one multi_bind_group (AWP-EMB-005).',
      advice: 'Open a session for each.',
    });
  }
}

function toTakeover(embodiments: string[], transferToken: string): Partial<SessionOpen> {
  const transfer_token = transferToken.trim();
  if (transfer_token === '') throw declined('The transfer token is empty');
  if (embodiments.length !== 1) throw declined('A takeover names exactly one embodiment'); // AWP-EMB-003
  return { takeover: true, transfer_token };
}

export function toSessionOpen(
  { mode, embodiments, subscribe, admin = [], seed, task }: SessionChoices,
  transferToken?: string,
): SessionOpen {
  return {
    mode,
    ...(embodiments.length > 1 ? { embodiments } : { embodiment: embodiments[0] }),
    subscribe,
    admin: admin.length > 0 ? admin : undefined,
    seed,
    task,
    ...(transferToken !== undefined && toTakeover(embodiments, transferToken)),
  };
}
