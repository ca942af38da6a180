// What the studio's own events change in a source.
import { numberAt } from '../base/json.ts';
import type { RecordOf, StudioRecord } from '../data/records.ts';
import type { ActionTable } from './action-table.ts';
import type { Connections } from './connections.ts';
import type { EventLog } from './event-log.ts';
import type { ReasoningLog } from './reasoning-log.ts';
import type { SessionFold } from './session-fold.ts';
import type { Sessions } from './sessions.ts';
import type { REASONING_TOPICS } from './topics.ts';
import { endSession } from './world-messages.ts';

interface Tables {
  actions: ActionTable;
  events: EventLog;
  sessions: Sessions;
  reasoning: ReasoningLog;
}

/** Lists those that belong on the timeline. `session` is the newest. */
export function applyStudioEvent(
  { actions, events }: Tables,
  session: SessionFold | undefined,
  record: RecordOf<'studio'>,
): void {
  const { timeNs, event } = record;
  if (record.event === 'intervention')
    events.add({ timeNs, event, detail: { action: record.action, detail: record.detail } });
  if (event === 'session_lost' && session) {
    if (session.isOpen) events.add({ timeNs, event });
    endSession(actions, session, timeNs, 'lost');
  }
  // A lapse with nothing to cancel is of no consequence.
  if (event === 'lease_lapsed' && actions.openCountAt(timeNs) > 0) events.add({ timeNs, event });
}

/** A world may give two sessions one id, and a span may come after the second has opened. */
export function applyReasoning(
  { sessions, reasoning }: Tables,
  connections: Connections,
  record: Extract<StudioRecord, { event: keyof typeof REASONING_TOPICS }>,
): void {
  const { session: id = '', timeNs } = record;
  const row = sessions.rowOf(id, 'newest', numberAt(record, 'span', 'endNs')) ?? sessions.rowOf(id, 'oldest');
  const session = connections.assignTo(row ?? -1, timeNs);
  if (record.event === 'span') reasoning.add(record, session?.openedNs);
  sessions.releaseIdle(timeNs);
}
