import Type, { type Static } from 'typebox';

export const MAX_WATCH_NAME_CHARACTERS = 60;

/** A named condition. What it does beyond marking the timeline, it does only on a live source. */
export const Watch = Type.Object({
  name: Type.String(),
  expression: Type.String(),
  notifies: Type.Optional(Type.Boolean()),
  keeps: Type.Optional(Type.Boolean()),
});
export type Watch = Static<typeof Watch>;

/** A watch has begun to hold on a live source. */
export interface WatchAlert {
  number: number;
  source: string;
  name: string;
  timeNs: number;
}
