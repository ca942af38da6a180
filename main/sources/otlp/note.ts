import Type from 'typebox';
import { Errors } from 'typebox/value';
import { LIMITS, MIB } from '#shared/base/limits.ts';
import { declined } from '#shared/base/problem.ts';
import type { StudioEvent } from '#shared/data/records.ts';
import { ACTION_ATTRIBUTE, NOTE_METHOD } from '#shared/data/span.ts';
import { nowNs } from '../../system/clock.ts';
import { redactText } from './clean-span.ts';

const { Optional } = Type;

const Note = Type.Object(
  {
    text: Optional(Type.String({ maxLength: LIMITS.noteCharacters })),
    values: Optional(
      Type.Unsafe<Record<string, unknown>>({
        type: 'object',
        maxProperties: 256,
        additionalProperties: {
          type: ['number', 'boolean', 'null', 'array'],
          items: { type: ['number', 'null'] },
          maxItems: LIMITS.vectorElements,
        },
      }),
    ),
    picture_b64: Optional(Type.String()),
    action_id: Optional(Type.String({ maxLength: 256 })),
  },
  { additionalProperties: false },
);

/** The records of a note that is sent now. Throws if it is not one. */
export function noteEvents(params: unknown, session: string | undefined): StudioEvent[] {
  const [fault] = Errors(Note, params);
  const refuse = (detail: string) => declined(`A ${NOTE_METHOD} was not recorded`, { detail });
  if (fault) throw refuse(`params${fault.instancePath} ${fault.message}.`);
  const { text, values, picture_b64: picture, action_id } = params as Type.Static<typeof Note>;
  if (picture !== undefined && (picture.length > LIMITS.spanBytes || !/^(\/9j\/|iVBOR)/.test(picture)))
    throw refuse(`picture_b64 is a JPEG or a PNG in at most ${LIMITS.spanBytes / MIB} MiB of base64.`);
  const body = [
    ...(text ? [{ type: 'text', content: redactText(text) }] : []),
    ...(picture ? [{ type: 'blob', content: picture }] : []),
  ];
  const atNs = nowNs();
  const attributes = action_id === undefined ? {} : { [ACTION_ATTRIBUTE]: action_id };
  const span = { signal: 'note' as const, name: 'Note', startNs: atNs, endNs: atNs, attributes, body };
  return [
    ...(body.length > 0 ? [{ event: 'span' as const, session, span }] : []),
    ...(values ? [{ event: 'note_values' as const, session, values }] : []),
  ];
}
