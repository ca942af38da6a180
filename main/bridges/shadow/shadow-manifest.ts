import { staleAfterMs } from '#shared/awp/manifest.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { driverChannel, SHADOW_EXTENSION } from '#shared/awp/shadow-extension.ts';
import type { Original } from './original.ts';

/** The original's manifest, narrowed to the one time model and the rates that there are frames of, and marked. */
export function shadowManifest({ manifest, mode, channels, facts }: Original): WorldManifest {
  const observation_channels = manifest.observation_channels.map((channel) => {
    const rate_hz = channels.find((grant) => grant.channel === channel.id)?.rate_hz;
    if (rate_hz === undefined || rate_hz === channel.rate_hz) return channel;
    const stale_after_ms = rate_hz === null ? undefined : Math.ceil(staleAfterMs(channel, rate_hz));
    return { ...channel, rate_hz, stale_after_ms };
  });
  // Lockstep has no command channels (AWP-CMD-001).
  const unusable = manifest.action_schemas.filter(
    ({ duration }) => mode === 'lockstep' && duration === 'streaming',
  );
  const embodiments = manifest.embodiments.map((embodiment) => ({
    ...embodiment,
    action_types: embodiment.action_types.filter((name) => !unusable.some(({ type }) => type === name)),
  }));
  const commands = manifest.command_channels;
  const driven = facts.driver === undefined ? [] : (commands ?? []);
  return {
    ...manifest,
    time_models: [mode],
    embodiments,
    observation_channels,
    command_channels: commands && [
      ...commands,
      ...driven.map((each) => ({ ...each, id: driverChannel(each.id) })),
    ],
    extensions: { ...manifest.extensions, [SHADOW_EXTENSION]: facts },
  };
}
