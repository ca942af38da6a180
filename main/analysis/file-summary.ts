import type { Recording } from './recording.ts';
import { findChannel } from '#shared/awp/manifest.ts';
import { describeShadowRun, shadowOf } from '#shared/awp/shadow-extension.ts';
import { messageTypeOf } from '#shared/codecs/messages/message-type.ts';
import { detailOf, reasonOf, type ActionView } from '#shared/model/action-view.ts';
import { describeOverlap } from '#shared/model/integrity-words.ts';
import { channelTopic } from '#shared/model/topics.ts';
import type { Source } from '../recording/source.ts';
import { agentVersionOf, episodesOf, openingSeedOf } from './queries/episodes.ts';
import type { SessionFold } from '#shared/model/session-fold.ts';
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

/** Those that a session was granted or a foreign file defines, and those that have frames. */
export function channelNames({ fold, store, endNs, foreign }: Source): Set<string> {
  const names = new Set(foreign?.topics.map(({ name }) => name));
  for (const { facts } of fold.sessions.during({ fromNs: 0, toNs: endNs }))
    for (const { channel } of facts.channels) names.add(channel);
  for (const { channel } of store.channels) names.add(channel);
  return names;
}

/** What can be said of a file without listing its actions. */
export function describeFile({ source, status }: Pick<Recording, 'source' | 'status'>) {
  const { store, fold, fromNs, endNs } = source;
  const manifest = fold.manifests.at()?.manifest;
  const wall = wallZero(fold, store.header.epochNs);
  return {
    format: status.format ?? 'mcap',
    complete: status.isComplete,
    world: (source.foreign ? undefined : manifest?.world.name) ?? null,
    started_at: wall ? new Date(wall.zeroMs + fromNs / 1e6).toISOString() : null,
    from_s: fromNs / 1e9,
    to_s: endNs / 1e9,
    shadow: shadowOf(manifest) !== undefined,
    has_payloads: !source.lacksPayloads,
    channels: Array.from(channelNames(source), (name) => {
      const track = store.track(channelTopic(name));
      const channel = manifest && findChannel(manifest, name);
      const { message_type, fault } = (source.foreign && channel && messageTypeOf(channel.schema)) ?? {};
      return {
        name,
        modality: channel?.modality ?? null,
        ...(source.foreign && { type: message_type, problem: fault }),
        frames: track ? track.length - track.countUpTo(fromNs - 1) : 0,
      };
    }),
    losses: status.losses,
    notes: [...describeShadowRun(manifest), ...status.notes, ...describeOverlap(fold.sessions)],
  };
}

/** Its `seed` is that of its only run, or else of its opening. */
function summarizeSession(source: Source, session: SessionFold) {
  const { id, agent, mode, state, task } = session.facts;
  const episodes = episodesOf(source, session);
  const seed = (episodes.length === 1 ? episodes[0]?.seed : undefined) ?? openingSeedOf(source, session);
  const runs = episodes.map(({ fromNs, toNs, ...episode }) => ({
    episode: episode.number,
    seed: episode.seed ?? null,
    task: episode.task ?? null,
    from_s: fromNs / 1e9,
    to_s: toNs / 1e9,
  }));
  const version = agentVersionOf(source, session) ?? null;
  return { id, agent, agent_version: version, mode, state, seed: seed ?? null, task: task ?? null, runs };
}

/** What `info --json` prints. Programs rely on these keys. */
export function summarizeFile({ source, status }: Pick<Recording, 'source' | 'status'>) {
  const { fold, fromNs, endNs } = source;
  const sessions = fold.sessions.during({ fromNs: 0, toNs: endNs });
  return {
    ...describeFile({ source, status }),
    sessions: Array.from(sessions, (session) => summarizeSession(source, session)),
    actions: Array.from(fold.actions.viewsDuring(fromNs, endNs, endNs), summarizeAction),
    chain: status.chain,
    skipped_lines: status.skippedLines,
    payloads: { checked: status.payloads.checked, mismatched_lines: status.payloads.mismatchedLines },
    clip_of: status.clipOf ?? null,
  };
}
