// What identifies a frame, an action or a span, with its content, to its sender and in a recording alike.
import { hash } from 'node:crypto';

export const frameKey = ({ channel_id, seq }, sha256) => `frame ${channel_id} ${seq} ${sha256}`;

export const actionKey = ({ action_id, params }) =>
  `action ${action_id} ${hash('sha256', JSON.stringify(params))}`;

export const spanKey = ({ spanId, attributes }) =>
  `span ${spanId} ${hash('sha256', JSON.stringify(attributes))}`;
