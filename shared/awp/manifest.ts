import type { PreemptionPolicy } from './schemas/common.ts';
import type { ActionType, Channel, WorldManifest } from './schemas/manifest.ts';

/** The policies of an action type; the first is its default (AWP-PRE-001). */
export const preemptionPolicies = ({ preemption }: ActionType): PreemptionPolicy[] => [preemption].flat();

export const findActionType = (manifest: WorldManifest, type: string): ActionType | undefined =>
  manifest.action_schemas.find((declared) => declared.type === type);

const channelsById = new WeakMap<WorldManifest, Map<string, Channel>>();

/** It is asked for every frame. Of two channels with one id, the first counts. */
export function findChannel(manifest: WorldManifest, id: string): Channel | undefined {
  let byId = channelsById.get(manifest);
  if (!byId) {
    const channels = [...manifest.observation_channels, ...(manifest.command_channels ?? [])].reverse();
    channelsById.set(manifest, (byId = new Map(channels.map((channel) => [channel.id, channel]))));
  }
  return byId.get(id);
}

/** The age past which a frame should not be acted on: two periods unless declared. Per-tick frames never age. */
export function staleAfterMs(channel: Channel, grantedHz: number | null): number {
  if (grantedHz === null) return Infinity;
  const twoPeriodsMs = 2000 / grantedHz;
  if (channel.stale_after_ms === undefined) return twoPeriodsMs;
  // The declared bound assumes the declared rate.
  return grantedHz < (channel.rate_hz ?? 0)
    ? Math.max(channel.stale_after_ms, twoPeriodsMs)
    : channel.stale_after_ms;
}

/** How long a world waits for an approver (AWP-APR-003). */
export const approvalTimeoutMs = ({ safety_policy }: WorldManifest) =>
  safety_policy.approval_timeout_ms ?? 60_000;
