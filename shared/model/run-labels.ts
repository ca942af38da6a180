import Type, { type Static } from 'typebox';

/** What tells a recording's runs from those of another, in the library. */
export const RunLabels = Type.Object({
  /** Of the last agent to hold anything, oldest first. */
  versions: Type.Array(Type.String()),
  seeds: Type.Optional(Type.Object({ least: Type.Number(), most: Type.Number() })),
  /** The last one. */
  task: Type.Optional(Type.String()),
});
export type RunLabels = Static<typeof RunLabels>;
