import Type, { type Static } from 'typebox';
import { AnyObject } from '../awp/schemas/common.ts';

const { Optional } = Type;

/** What an agent sends a tap to say what it thinks, if it has no OpenTelemetry. */
export const NOTE_METHOD = 'x-awp-studio.note';
/** By this header of its answer to an upgrade, a tap says that it takes notes and keeps them from the world. */
export const TAP_HEADER = 'x-awp-studio-tap';
export const ACTION_ATTRIBUTE = 'awp.action.id';
export const SESSION_ATTRIBUTE = 'awp.session.id';

/** An OpenTelemetry span or log record, or a note. Its times are the source's, and may lie before its start. */
export const Span = Type.Object({
  signal: Type.Enum(['span', 'log', 'note']),
  name: Type.String(),
  startNs: Type.Number(),
  endNs: Type.Number(),
  traceId: Optional(Type.String()),
  spanId: Optional(Type.String()),
  /** Of a log record, the span that it was written in. */
  parentId: Optional(Type.String()),
  service: Optional(Type.String()),
  error: Optional(Type.String()),
  attributes: AnyObject,
  /** A log record's body, or a note's parts. */
  body: Optional(Type.Unknown()),
  events: Optional(Type.Array(Type.Object({ name: Type.String(), attributes: AnyObject }))),
});
export type Span = Static<typeof Span>;

/** The actions that a span says it is about. */
export const actionIdsOf = ({ attributes }: Pick<Span, 'attributes'>): string[] =>
  [attributes[ACTION_ATTRIBUTE]].flat().filter((id) => typeof id === 'string');
