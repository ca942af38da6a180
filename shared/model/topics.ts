/** The store keeps a source's records in topics; the fold says which record belongs to which. */
export const CONTROL_TOPIC = 'control';

/** Pings, pongs, telemetry and receiver reports: the control traffic that flows when nothing happens. */
export const HEARTBEAT_TOPIC = 'heartbeat';

const CHANNEL_PREFIX = 'channels/';

export const channelTopic = (channel: string) => CHANNEL_PREFIX + channel;

export const channelOfTopic = (topic: string): string | undefined =>
  topic.startsWith(CHANNEL_PREFIX) ? topic.slice(CHANNEL_PREFIX.length) : undefined;
