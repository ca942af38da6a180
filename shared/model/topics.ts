import type { StudioEvent } from '../data/records.ts';

/** The store keeps a source's records in topics; the fold says which record belongs to which. */
export const CONTROL_TOPIC = 'control';

/** Pings, pongs, telemetry and receiver reports: the control traffic that flows when nothing happens. */
export const HEARTBEAT_TOPIC = 'heartbeat';

/** By the studio's event. A model is large and a binding changes often, so each has a topic. */
export const ROBOT_TOPICS = { robots: 'robots', robot_models: 'robot_models' } as const;

export const isRobotTopic = (topic: string): topic is keyof typeof ROBOT_TOPICS =>
  Object.hasOwn(ROBOT_TOPICS, topic);

/** By the studio's event: an agent's spans, and the numbers in its notes. */
export const REASONING_TOPICS = { span: 'reasoning', note_values: 'notes' } as const;

/** What expressions call the numbers in the notes. */
export const NOTES_CHANNEL = 'agent.notes';

export const isReasoningTopic = (topic: string) =>
  topic === REASONING_TOPICS.span || topic === REASONING_TOPICS.note_values;

/** With an action type after it, this is what a dataset calls that type's params. */
export const ACTIONS_PREFIX = 'actions.';

const COMPANION_PREFIX = 'companion/';

/** For what was copied from the session of a gripper that was taken over. */
export const companionTopic = (channel: string) => COMPANION_PREFIX + channel;

export const isCompanionTopic = (topic: string) => topic.startsWith(COMPANION_PREFIX);

/** Whether it tells of what passed between the agent and the world. */
export const isWireTopic = (topic: string) =>
  !isRobotTopic(topic) && !isReasoningTopic(topic) && !isCompanionTopic(topic);

export function studioTopic(record: StudioEvent): string {
  if (record.event === 'companion') return companionTopic(record.channel);
  return isRobotTopic(record.event) ? ROBOT_TOPICS[record.event] : CONTROL_TOPIC;
}

const CHANNEL_PREFIX = 'channels/';

export const channelTopic = (channel: string) => CHANNEL_PREFIX + channel;

export const channelOfTopic = (topic: string): string | undefined =>
  topic.startsWith(CHANNEL_PREFIX) ? topic.slice(CHANNEL_PREFIX.length) : undefined;
