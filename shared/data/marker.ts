import Type, { type Static } from 'typebox';

export const MAX_NOTE_CHARACTERS = 2000;

export const Marker = Type.Object({
  id: Type.String(),
  timeNs: Type.Number({ minimum: 0 }),
  note: Type.String({ maxLength: MAX_NOTE_CHARACTERS }),
  createdAt: Type.String(),
  /** Set where a reviewer wrote it: the executor's host and port. */
  author: Type.Optional(Type.String()),
  /** Set where it was put on one session of a file that has several: its id, or `id#number` if that is repeated. */
  session: Type.Optional(Type.String()),
});
export type Marker = Static<typeof Marker>;

/** A reviewer's note is never passed off as the user's own. */
export const signedNote = ({ note, author }: Pick<Marker, 'note' | 'author'>) =>
  author === undefined ? note : `${note} (reviewer at ${author})`;
