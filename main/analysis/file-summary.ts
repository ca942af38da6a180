import type { Recording } from './recording.ts';
import { findChannel } from '#shared/awp/manifest.ts';
import type { ActionView } from '#shared/model/action-view.ts';
import { describeOverlap } from '#shared/model/integrity-words.ts';
import { detailOf, reasonOf } from '#shared/model/outcome.ts';
import { wallZero } from '#shared/model/wall-time.ts';

export const summarizeAction = (action: ActionView) => ({
  id: action.submit.action_id,
  type: action.submit.type,
  state: action.latest.state,
  reason: reasonOf(action),
  detail: detailOf(action),
  session: action.sessionId,
  submitted_s: action.submittedNs / 1e9,
});

/** What `info --json` prints. Programs rely on these keys. */
export function summarizeFile({ source, status }: Pick<Recording, 'source' | 'status'>) {
  const { store, fold, fromNs, endNs } = source;
  const manifest = fold.manifests.at()?.manifest;
  const wall = wallZero(fold, store.header.epochNs);
  const sessions = fold.sessions.upTo(endNs);
  const counts = new Map(sessions.flatMap(({ facts }) => facts.channels.map(({ channel }) => [channel, 0])));
  for (const { channel, track } of store.channels)
    counts.set(channel, track.length - track.countUpTo(fromNs - 1));
  return {
    format: status.format ?? 'mcap',
    complete: status.isComplete,
    world: manifest?.world.name ?? null,
    started_at: wall ? new Date(wall.zeroMs + fromNs / 1e6).toISOString() : null,
    from_s: fromNs / 1e9,
    to_s: endNs / 1e9,
    has_payloads: !source.lacksPayloads,
    sessions: sessions.map(({ facts: { id, agent, mode, state } }) => ({ id, agent, mode, state })),
    channels: [...counts].map(([name, frames]) => ({
      name,
      modality: (manifest && findChannel(manifest, name)?.modality) ?? null,
      frames,
    })),
    actions: fold.actions.viewsDuring(fromNs, endNs, endNs).map(summarizeAction),
    chain: status.chain,
    skipped_lines: status.skippedLines,
    payloads: { checked: status.payloads.checked, mismatched_lines: status.payloads.mismatchedLines },
    losses: status.losses,
    notes: [...status.notes, ...describeOverlap(sessions)],
    clip_of: status.clipOf ?? null,
  };
}
