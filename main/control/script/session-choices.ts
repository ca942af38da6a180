import type { Task, TimeModel } from '#shared/awp/schemas/common.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import type { Subscription } from '#shared/awp/schemas/session.ts';
import { readableChannels, type SessionChoices } from '#shared/awp/choices.ts';
import type { Script, ScriptChannel } from '#shared/control/script/format.ts';

export const toSubscription = (channel: ScriptChannel): Subscription =>
  typeof channel === 'string' ? { channel } : channel;

export const toTask = (text: string): Task => ({ content: [{ type: 'text', text }] });

/** The session that a script asks for, with what it leaves out taken from the manifest. */
export function sessionChoices(
  script: Omit<Script, 'steps'>,
  manifest: WorldManifest,
  mode?: TimeModel,
): SessionChoices {
  const embodiments = script.embodiment ? [script.embodiment] : (script.embodiments ?? []);
  const readable = readableChannels(manifest, embodiments).map(({ id }) => id);
  return {
    mode: mode ?? script.mode ?? manifest.time_models[0] ?? 'streaming',
    embodiments,
    subscribe: (script.channels ?? readable).map(toSubscription),
    admin: script.admin,
    seed: script.seed,
    task: script.task === undefined ? undefined : toTask(script.task),
  };
}
