// The shapes of Agent2Game 0.1. It allows no unknown key anywhere.
import Type, { type Static, type TProperties, type TSchema } from 'typebox';

export const A2G_VERSION = '0.1';
export const MOST_BODY_BYTES = 256 * 1024;
export const MOST_LISTED_ENTITIES = 128;
export const DEFAULT_TTL_MS = 12_000;

const { Optional } = Type;
const exactly = <Properties extends TProperties>(properties: Properties, keywords: object = {}) =>
  Type.Object(properties, { additionalProperties: false, ...keywords });
const text = (maxLength: number) => Type.String({ maxLength });
const whole = (minimum: number, maximum: number) => Type.Integer({ minimum, maximum });
const oneKeyOf = (a: string, b: string) => ({
  if: { required: [a] },
  then: { properties: { [b]: false } },
  else: { required: [b] },
});
const mapOf = <Value extends TSchema>(
  keys: TSchema,
  value: Value,
  maxProperties?: number,
  minProperties = 0,
) =>
  Type.Unsafe<Record<string, Static<Value>>>({
    type: 'object',
    propertyNames: keys,
    additionalProperties: value,
    minProperties,
    ...(maxProperties !== undefined && { maxProperties }),
  });

export const Identifier = Type.String({ pattern: '^[A-Za-z0-9_.:-]{1,80}$' });
const Name = Type.String({ pattern: '^[A-Za-z0-9_.:-]{1,40}$' });
const FieldName = Type.String({ pattern: '^[A-Za-z0-9_-]{1,40}$' });
const DecisionId = Type.String({ minLength: 1, maxLength: 128 });
const Fraction = Type.Number({ minimum: 0, maximum: 1 });
const Vector = Type.Array(Type.Number(), { minItems: 2, maxItems: 3 });
const Scalar = Type.Union([Type.Number(), Type.Boolean(), text(80)]);
const Scalars = mapOf(FieldName, Scalar, 24);
/** Each is checked against the type that the manifest gives it. */
const Values = mapOf(FieldName, Type.Unknown(), 24);

const PlainFieldType = Type.Union([
  Type.Enum(['number', 'boolean', 'string', 'vector2', 'vector3', 'entity_ref']),
  Type.Array(Type.Union([Type.String({ minLength: 1, maxLength: 40 }), Type.Number()]), {
    minItems: 1,
    maxItems: 32,
    uniqueItems: true,
  }),
]);
const FieldType = Type.Union([
  PlainFieldType,
  exactly({ list: mapOf(FieldName, PlainFieldType, 24, 1), max: whole(1, 32) }),
]);
export type FieldType = Static<typeof FieldType>;
const Fields = mapOf(FieldName, FieldType, 24);
export type Fields = Static<typeof Fields>;

const Scope = exactly({ text: text(4000), parent: Optional(Name), fields: Optional(Fields) });
const Profile = exactly({ text: text(1000), type: Optional(Name) });
const CacheKey = Type.String({ pattern: '^((world|scope)\\.)?[A-Za-z0-9_-]{1,40}$|^parent\\.action$' });
const Slot = exactly({ actions: mapOf(Name, text(300), 32, 1), description: Optional(text(300)) });

const EntityType = exactly(
  {
    description: Optional(text(1000)),
    fields: Optional(Fields),
    actions: Optional(mapOf(Name, text(300), 32)),
    decisions: Optional(mapOf(Name, Slot, undefined, 1)),
    events: Optional(mapOf(Name, text(300), 16)),
    decision_ttl_ms: Optional(whole(1000, 120_000)),
    refresh_ms: Optional(whole(1000, 600_000)),
    perception_radius: Optional(Type.Number({ exclusiveMinimum: 0 })),
    max_input_tokens: Optional(whole(50, 20_000)),
    cache: Optional(
      exactly({
        key: Type.Array(CacheKey, { minItems: 1, maxItems: 16, uniqueItems: true }),
        buckets: Optional(mapOf(CacheKey, Type.Array(Type.Number(), { minItems: 1, maxItems: 16 }))),
        ttl_ms: Optional(whole(1000, 600_000)),
      }),
    ),
  },
  oneKeyOf('decisions', 'actions'),
);
export type EntityType = Static<typeof EntityType>;

export const GameManifest = exactly({
  entity_types: mapOf(Name, EntityType, 32, 1),
  world: Optional(text(4000)),
  world_fields: Optional(Fields),
  scopes: Optional(mapOf(Name, Scope, 64)),
  profiles: Optional(mapOf(Name, Profile, 256)),
});
export type GameManifest = Static<typeof GameManifest>;

const ActionNames = Type.Array(Name, { minItems: 1, maxItems: 32, uniqueItems: true });
const AskedEntity = exactly({
  id: Identifier,
  type: Name,
  observation: Values,
  legal_actions: Type.Union([ActionNames, mapOf(Name, ActionNames, undefined, 1)]),
  position: Optional(Vector),
  profile: Optional(Name),
  parent: Optional(Identifier),
  trigger: Optional(Name),
});
export type AskedEntity = Static<typeof AskedEntity>;

const ListedEntity = exactly({
  id: Identifier,
  type: Name,
  name: Optional(text(80)),
  state: Optional(text(40)),
  pending: Optional(Type.Boolean()),
  fields: Optional(Scalars),
  decision: Optional(
    Type.Object(
      { slots: Optional(mapOf(Name, Type.Unknown())) },
      { propertyNames: Name, additionalProperties: Scalar, maxProperties: 12 },
    ),
  ),
  position: Optional(Vector),
  parent: Optional(Identifier),
  profile: Optional(Name),
});

/** By the last word of the route. */
export const REQUESTS = {
  session: exactly({
    a2g: Type.Literal(A2G_VERSION),
    client_id: Identifier,
    manifest: GameManifest,
    game: Optional(text(80)),
    engine: Optional(text(80)),
  }),
  context: exactly(
    {
      client_id: Identifier,
      scopes: Optional(mapOf(Name, Type.Union([Scope, Type.Null()]), 64)),
      profiles: Optional(mapOf(Name, Type.Union([Profile, Type.Null()]), 256)),
    },
    { anyOf: [{ required: ['scopes'] }, { required: ['profiles'] }] },
  ),
  decide: exactly(
    {
      client_id: Identifier,
      epoch: Type.Integer({ minimum: 0 }),
      world: Values,
      entities: Type.Array(AskedEntity, { minItems: 1, maxItems: 16 }),
      scope: Optional(Name),
      scope_state: Optional(Values),
    },
    { dependentRequired: { scope_state: ['scope'] } },
  ),
  report: exactly(
    {
      client_id: Identifier,
      entity_id: Identifier,
      decision_id: DecisionId,
      status: Type.Enum(['executed', 'blocked', 'expired']),
      action: Optional(Name),
      actions: Optional(mapOf(Name, Name, undefined, 1)),
      outcome: Optional(mapOf(Name, Scalar, 12)),
    },
    oneKeyOf('actions', 'action'),
  ),
  telemetry: exactly({
    client_id: Identifier,
    mode: Type.Enum(['native', 'ai']),
    paused: Type.Boolean(),
    entities: Type.Array(ListedEntity, { maxItems: MOST_LISTED_ENTITIES }),
    scene: Optional(text(80)),
    scope: Optional(Name),
    last_error: Optional(text(160)),
    world: Optional(Scalars),
  }),
};
export type Route = keyof typeof REQUESTS;
export type Request<Of extends Route> = Static<(typeof REQUESTS)[Of]>;

const odds = {
  label: Optional(text(300)),
  confidence: Optional(Type.Union([Fraction, Type.Null()])),
  probabilities: Optional(mapOf(Name, Fraction, 32)),
};
const excuse = {
  code: Type.Enum(['unavailable', 'busy', 'refused', 'invalid_choice', 'budget']),
  reason: Optional(text(200)),
};
const SlotDecision = Type.Union([exactly({ action: Name, ...odds }), exactly(excuse)]);
export type SlotDecision = Static<typeof SlotDecision>;

export const Chosen = exactly(
  {
    id: Identifier,
    source: Type.Literal('AI'),
    decision_id: DecisionId,
    ttl_ms: Type.Integer({ minimum: 1000 }),
    action: Optional(Name),
    slots: Optional(mapOf(Name, SlotDecision, undefined, 1)),
    cached: Optional(Type.Boolean()),
    ...odds,
  },
  oneKeyOf('slots', 'action'),
);
export type Chosen = Static<typeof Chosen>;

export const Fallback = exactly({
  id: Identifier,
  source: Type.Literal('FALLBACK'),
  ttl_ms: Optional(Type.Integer({ minimum: 0 })),
  ...excuse,
});
export type Fallback = Static<typeof Fallback>;
export type Decision = Chosen | Fallback;
