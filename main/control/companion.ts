// After a takeover a gripper has a session of its own. Its numbers are copied to the arm's recording, so that one file holds the demonstration.
import type { Frame } from '#shared/awp/frames.ts';
import { findChannel } from '#shared/awp/manifest.ts';
import { isTerminal } from '#shared/awp/tables/lifecycle.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { isObject } from '#shared/base/json.ts';
import { hasKind, tryDecodeValues } from '#shared/codecs/registry.ts';
import type { Entry } from '#shared/data/records.ts';
import { ACTIONS_PREFIX } from '#shared/model/topics.ts';
import type { Controls } from '../awp/link/controls.ts';

/** Payloads are parsed on the wire thread, and a gripper's state is small. */
const MOST_PAYLOAD_BYTES = 4096;
const MOST_DEPTH = 8;

/** Leaves out text, switches and whatever then is empty. */
export function numbersIn(json: unknown, depth = 0): Record<string, unknown> | undefined {
  const members = Object.entries(isObject(json) && depth < MOST_DEPTH ? json : {}).flatMap(([key, value]) => {
    const isNumeric = [value].flat().every((each) => typeof each === 'number');
    const kept = isNumeric ? value : numbersIn(value, depth + 1);
    return kept === undefined ? [] : [[key, kept] as const];
  });
  return members.length > 0 ? Object.fromEntries(members) : undefined;
}

export function copyCompanion(companion: Controls, arm: Controls, record: (entry: Entry) => void): void {
  const copy = (channel: string, json: unknown, ageMs = 0) => {
    const values = numbersIn(json);
    if (!values) return;
    const ageNs = Number.isFinite(ageMs) ? Math.max(0, Math.round(ageMs * NS_PER_MS)) : 0;
    record({ kind: 'studio', author: 'studio', connection: 0, event: 'companion', channel, values, ageNs });
  };
  const copyFrame = (frame: Frame) => {
    const { manifest, granted } = companion.terms;
    const name = granted.channels.find(({ channel_id }) => channel_id === frame.channel_id)?.channel;
    const channel = name === undefined ? undefined : findChannel(manifest, name);
    const isShared = arm.terms.granted.channels.some((grant) => grant.channel === name);
    if (channel && !isShared && hasKind(channel, 'values') && frame.payload.length <= MOST_PAYLOAD_BYTES)
      copy(channel.id, tryDecodeValues(channel, frame.payload), companion.ageMs(frame.ts_mono_ns));
  };

  for (const { channel } of companion.terms.granted.channels) {
    const latest = companion.latest(channel);
    if (latest) copyFrame(latest.frame);
  }
  companion.onFrame = copyFrame;
  const begun = new Set<string>();
  companion.watch((news) => {
    if (news.kind !== 'action') return;
    const { action_id, state, submission } = news;
    if ((state === 'executing' || state === 'completed') && !begun.has(action_id))
      copy(ACTIONS_PREFIX + submission.type, submission.params);
    if (state === 'executing') begun.add(action_id);
    else if (isTerminal(state)) begun.delete(action_id);
  });
}
