// What the tools return. Programs rely on these keys.
import { z } from 'zod';
import { ACTION_STATES } from '#shared/awp/tables/lifecycle.ts';

export const Mode = z.enum(['streaming', 'lockstep']);
export const Phase = z.enum([...ACTION_STATES, 'submitted', 'unknown']);
export const Names = z.array(z.string());
export const Notes = z.array(z.string()).describe('What else you should know.');

export const PictureFacts = z.object({
  width: z.number(),
  height: z.number(),
  source_width: z.number(),
  source_height: z.number(),
  scale: z
    .object({ darkest: z.number(), brightest: z.number(), unit: z.string().optional() })
    .optional()
    .describe('For depth and mono images: the values of dark grey and of white. Black is no data.'),
});
export type PictureFacts = z.infer<typeof PictureFacts>;

export const ChannelView = z.object({
  channel: z.string(),
  modality: z.string(),
  age_ms: z.number().optional().describe('Since the frame was captured; simulated time in lockstep.'),
  stale: z.boolean().optional().describe('Older than the world says is safe to act on.'),
  state: z.unknown().optional().describe('A JSON payload, or a summary of a point cloud or of sound.'),
  truncated: z.boolean().optional().describe('Parts were cut, each marked with “…”. A pointer gets more.'),
  earlier: z
    .array(z.object({ age_ms: z.number(), state: z.unknown().optional(), delta: z.boolean().optional() }))
    .optional()
    .describe(
      'For a channel of events or deltas: its other recent frames, oldest first. `state` is never a delta.',
    ),
  picture: PictureFacts.optional().describe('Image blocks follow the text, in the order of their channels.'),
  note: z.string().optional(),
});
export type ChannelView = z.infer<typeof ChannelView>;

export const View = z.object({
  tick: z.number().optional(),
  e_stop: z.enum(['unknown', 'engaged', 'released']),
  in_safe_state: Names.describe('Embodiments that the world’s watchdog has stopped.'),
  channels: z.array(ChannelView),
  events: z
    .array(z.object({ event: z.string(), age_ms: z.number(), detail: z.unknown().optional() }))
    .describe('The world’s latest events, oldest first.'),
  notes: Notes,
});
export type View = z.infer<typeof View>;

export const ActionReport = z.object({
  action_id: z.string(),
  type: z.string(),
  state: Phase.describe(
    '`submitted` awaits the world’s answer; `unknown` had not ended when its session did.',
  ),
  finished: z.boolean(),
  progress: z.number().optional().describe('From 0 to 1.'),
  reason: z.string().optional(),
  explanation: z.string().optional().describe('What the reason means.'),
  detail: z.string().optional().describe('The world’s own words.'),
  clamped: z.boolean().optional().describe('The world limited it to the safety envelope.'),
});
export type ActionReport = z.infer<typeof ActionReport>;

export const LiveAction = ActionReport.extend({
  states: z.array(Phase).describe('Its lifecycle so far.'),
  next: z.string().optional().describe('What to do about an action that has not finished.'),
});
export type LiveAction = z.infer<typeof LiveAction>;

export const BasisReport = z.object({
  sent: z.boolean().describe('Whether the world was told which observation the action rests on.'),
  observation: z.number().optional(),
  age_ms: z.number().optional(),
  why_not: z.string().optional(),
});
export type BasisReport = z.infer<typeof BasisReport>;
