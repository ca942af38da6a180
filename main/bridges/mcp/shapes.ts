// What the tools return. Programs rely on these keys.
import Type, { Optional, type Static } from 'typebox';
import { ACTION_STATES } from '#shared/awp/tables/lifecycle.ts';
import { described, exactly, oneOf } from './schema-parts.ts';

export const Mode = oneOf(['streaming', 'lockstep']);
export const Phase = oneOf([...ACTION_STATES, 'submitted', 'unknown', 'in_shadow', 'shadow']);
export const Names = Type.Array(Type.String());
export const Notes = Type.Array(Type.String(), { description: 'What else you should know.' });

export const PictureFacts = exactly({
  width: Type.Number(),
  height: Type.Number(),
  source_width: Type.Number(),
  source_height: Type.Number(),
  scale: Optional(
    exactly(
      { darkest: Type.Number(), brightest: Type.Number(), unit: Optional(Type.String()) },
      { description: 'For depth and mono images: the values of dark grey and of white. Black is no data.' },
    ),
  ),
});
export type PictureFacts = Static<typeof PictureFacts>;

export const ChannelView = exactly({
  channel: Type.String(),
  modality: Type.String(),
  age_ms: Optional(Type.Number({ description: 'Since the frame was captured; simulated time in lockstep.' })),
  stale: Optional(Type.Boolean({ description: 'Older than the world says is safe to act on.' })),
  state: Optional(
    Type.Unknown({ description: 'A JSON payload, or a summary of a point cloud or of sound.' }),
  ),
  truncated: Optional(
    Type.Boolean({ description: 'Parts were cut, each marked with “…”. A pointer gets more.' }),
  ),
  earlier: Optional(
    Type.Array(
      exactly({ age_ms: Type.Number(), state: Optional(Type.Unknown()), delta: Optional(Type.Boolean()) }),
      {
        description:
          'For a channel of events or deltas: its other recent frames, oldest first. `state` is never a delta.',
      },
    ),
  ),
  picture: Optional(described(PictureFacts, 'Image blocks follow the text, in the order of their channels.')),
  note: Optional(Type.String()),
});
export type ChannelView = Static<typeof ChannelView>;

export const View = exactly({
  tick: Optional(Type.Number()),
  e_stop: oneOf(['unknown', 'engaged', 'released']),
  in_safe_state: described(Names, 'Embodiments that the world’s watchdog has stopped.'),
  channels: Type.Array(ChannelView),
  events: Type.Array(
    exactly({ event: Type.String(), age_ms: Type.Number(), detail: Optional(Type.Unknown()) }),
    { description: 'The world’s latest events, oldest first.' },
  ),
  notes: Notes,
});
export type View = Static<typeof View>;

export const ActionReport = exactly({
  action_id: Type.String(),
  type: Type.String(),
  state: described(
    Phase,
    '`submitted` awaits the world’s answer; `unknown` had not ended when its session did.',
  ),
  finished: Type.Boolean(),
  progress: Optional(Type.Number({ description: 'From 0 to 1.' })),
  reason: Optional(Type.String()),
  explanation: Optional(Type.String({ description: 'What the reason means.' })),
  detail: Optional(Type.String({ description: 'The world’s own words.' })),
  clamped: Optional(Type.Boolean({ description: 'The world limited it to the safety envelope.' })),
});
export type ActionReport = Static<typeof ActionReport>;

export const LiveAction = exactly({
  ...ActionReport.properties,
  states: Type.Array(Phase, { description: 'Its lifecycle so far.' }),
  next: Optional(Type.String({ description: 'What to do about an action that has not finished.' })),
});
export type LiveAction = Static<typeof LiveAction>;

export const BasisReport = exactly({
  sent: Type.Boolean({ description: 'Whether the world was told which observation the action rests on.' }),
  observation: Optional(Type.Number()),
  age_ms: Optional(Type.Number()),
  why_not: Optional(Type.String()),
});
export type BasisReport = Static<typeof BasisReport>;
