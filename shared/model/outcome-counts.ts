import Type, { type Static } from 'typebox';

export const Outcome = Type.Object({
  actions: Type.Integer(),
  failed: Type.Integer(),
  eStops: Type.Integer(),
  takeovers: Type.Integer(),
  decisions: Type.Optional(Type.Integer()),
});
export type Outcome = Static<typeof Outcome>;
