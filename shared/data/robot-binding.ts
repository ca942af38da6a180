// How a robot model is tied to a world. It is kept in the settings and in recordings.
import Type, { type Static } from 'typebox';

const { Optional } = Type;

const JointBinding = Type.Object({
  /** Without these the joint stays at rest. */
  channel: Optional(Type.String()),
  /** Which of that channel's values, as `jointValuesIn` names it. */
  key: Optional(Type.String()),
  scale: Optional(Type.Number()),
  offset: Optional(Type.Number()),
});
export type JointBinding = Static<typeof JointBinding>;

export const RobotBinding = Type.Object({
  /** The SHA-256 of a stored model, or `declared:N` for one that the source itself describes. */
  model: Type.String(),
  name: Type.String(),
  /** Where its root link stands. */
  frame: Optional(Type.String()),
  /** The user's own choices, by joint. The others are matched by name. */
  joints: Optional(
    Type.Unsafe<Record<string, JointBinding>>({ type: 'object', additionalProperties: JointBinding }),
  ),
});
export type RobotBinding = Static<typeof RobotBinding>;

export const isStoredModel = (model: string) => /^[\da-f]{64}$/.test(model);
