// How controls become commands. Users keep and exchange these, so a changed shape needs a new version.
import Type, { type Static, type TProperties } from 'typebox';
import { AXES } from './input-sample.ts';
import { findActionType, findChannel } from '../../awp/manifest.ts';
import { AnyObject, Identifier, Text, Transform, Vec3 } from '../../awp/schemas/common.ts';
import type { WorldManifest } from '../../awp/schemas/manifest.ts';
import { isObject, stableJson } from '../../base/json.ts';
import { JOINT_TYPES } from '../../robots/model.ts';

const { Optional } = Type;
const exact = <Properties extends TProperties>(properties: Properties) =>
  Type.Object(properties, { additionalProperties: false });

export const MAPPING_FORMAT = 'awp-studio.mapping';
export const MAPPING_VERSION = 2;
export const MAX_VECTOR_LENGTH = 64;
export const MAX_FIELDS = 256;
export const MAX_MEMBER_DEPTH = 4;
const MAX_CHAIN_LENGTH = 64;

/** Any one of these keys or buttons. */
const Buttons = Type.Array(Text);
const response = {
  deadZone: Type.Number({ minimum: 0, maximum: 0.9 }),
  /** An exponent: 1 is linear, and more is finer near the centre. */
  curve: Type.Number({ minimum: 1, maximum: 5 }),
};

const control = {
  axis: Optional(Type.Enum(AXES)),
  /** Turns the axis round. Keys have their own directions. */
  invert: Type.Boolean(),
  positive: Buttons,
  negative: Buttons,
  ...response,
};
const Control = exact(control);
export type Control = Static<typeof Control>;

const FieldMapping = exact({
  field: Text,
  /** The keys below it, where the field is an object. */
  member: Optional(Type.Array(Text, { maxItems: MAX_MEMBER_DEPTH })),
  /** Set where the field is a vector. */
  index: Optional(Type.Integer({ minimum: 0, maximum: MAX_VECTOR_LENGTH - 1 })),
  /**
   * A velocity rests at zero. So does an absolute field, such as steering, which has its whole range in slow mode too.
   * A position starts from what is measured, and the control moves it.
   */
  kind: Type.Enum(['velocity', 'absolute', 'position']),
  /** Rounded, or true from one half upwards. */
  as: Optional(Type.Enum(['integer', 'boolean'])),
  /** Its control works only while this group is in use. Absent: 0. */
  group: Optional(Type.Integer({ minimum: 0, maximum: MAX_FIELDS })),
  /** The joint of `cartesian.chain` that it commands. */
  joint: Optional(Text),
  ...control,
  /** The value at full deflection in fast mode; for a position, its change per second. */
  scale: Type.Number({ minimum: 0 }),
  min: Optional(Type.Number()),
  max: Optional(Type.Number()),
  /** Where the world reports it: a channel, and a JSON pointer into its payload. */
  measured: Optional(exact({ channel: Identifier, path: Type.String({ pattern: '^/' }) })),
});
export type FieldMapping = Static<typeof FieldMapping>;

const ActionButton = exact({ buttons: Buttons, embodiment: Identifier, type: Identifier, params: AnyObject });
export type ActionButton = Static<typeof ActionButton>;

/** Jogs a link. It carries its part of the robot's model, so that what was confirmed is what is driven. */
const Cartesian = exact({
  link: Text,
  chain: Type.Array(
    exact({
      name: Text,
      type: Type.Enum(JOINT_TYPES),
      origin: Transform,
      axis: Vec3,
      limits: Optional(
        Type.Unsafe<[number, number]>({ type: 'array', items: Type.Number(), minItems: 2, maxItems: 2 }),
      ),
    }),
    { minItems: 1, maxItems: MAX_CHAIN_LENGTH },
  ),
  /** Along x, y and z of the root link, and then about them. */
  controls: Type.Array(Control, { minItems: 6, maxItems: 6 }),
  speedMps: Type.Number({ minimum: 0 }),
  turnRadps: Type.Number({ minimum: 0 }),
});

export const Mapping = exact({
  format: Type.Literal(MAPPING_FORMAT),
  version: Type.Literal(MAPPING_VERSION),
  embodiment: Identifier,
  /** A streaming action type, or `input_chunk`. */
  type: Identifier,
  /** Of a streaming type. */
  params: AnyObject,
  fields: Type.Array(FieldMapping),
  /** Keys that every setpoint has, and that no control sets. */
  constants: AnyObject,
  cartesian: Optional(Cartesian),
  /** For `input_chunk`, which takes sticks and keys as they are. A `slot_ms` that the world fixes wins. */
  chunk: exact({
    ...response,
    slotMs: Type.Integer({ minimum: 1, maximum: 1000 }),
    /** The counts that are sent for one that the mouse moves. */
    mouseScale: Type.Number({ minimum: 0, maximum: 100 }),
  }),
  /** The observation channel that the operator drives by. */
  viewChannel: Identifier,
  deadman: Type.Array(Text, { minItems: 1 }),
  /** Held for fast mode. Otherwise sticks and fields are scaled by `slowFactor`. */
  fast: Buttons,
  slowFactor: Type.Number({ exclusiveMinimum: 0, maximum: 1 }),
  nextGroup: Buttons,
  actions: Type.Array(ActionButton),
  episodes: exact({
    reset: Buttons,
    start: Buttons,
    success: Buttons,
    failure: Buttons,
    discard: Buttons,
    redo: Buttons,
  }),
  /** The fingerprint of the schemas under which the user confirmed it, then a space and the world's address. */
  confirmed: Optional(Type.String()),
});
export type Mapping = Static<typeof Mapping>;

/** The steps of the demonstration loop. */
export type LoopStep = keyof Mapping['episodes'];

/** What version 2 added does nothing in an upgraded mapping, so its confirmation holds. */
export function upgradeMapping(value: unknown): unknown {
  if (!isObject(value) || value.version !== 1 || !isObject(value.chunk) || !isObject(value.episodes))
    return value;
  return {
    ...value,
    version: MAPPING_VERSION,
    constants: {},
    nextGroup: [],
    chunk: { ...value.chunk, mouseScale: 0 },
    episodes: { reset: [], ...value.episodes, redo: [] },
  };
}

export const INPUT_CHUNK = 'input_chunk';

export function commandChannelOf(manifest: WorldManifest, type: string) {
  const name = findActionType(manifest, type)?.command_channel;
  return name === undefined ? undefined : findChannel(manifest, name);
}

/** FNV-1a over every schema that gives the mapping its meaning. */
function fingerprint(mapping: Mapping, manifest: WorldManifest): string {
  const types = [mapping, ...mapping.actions].map(
    ({ type }) => findActionType(manifest, type)?.params_schema,
  );
  const schemas = [commandChannelOf(manifest, mapping.type)?.schema, types, manifest.$defs];
  let hash = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(stableJson(schemas)))
    hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return hash.toString(16);
}

export const confirmMapping = (mapping: Mapping, manifest: WorldManifest, address: string): Mapping => ({
  ...mapping,
  confirmed: `${fingerprint(mapping, manifest)} ${address}`,
});

export const confirmedAddress = ({ confirmed = '' }: Mapping): string | undefined =>
  / (.+)/.exec(confirmed)?.[1];

/** A simulator and its robot have one name and the same schemas, so only the address tells them apart. */
export function confirmationOf(
  mapping: Mapping,
  manifest: WorldManifest,
  address: string,
): 'confirmed' | 'new' | 'other-address' | 'schema-changed' {
  if (mapping.confirmed === undefined) return 'new';
  if (confirmedAddress(mapping) !== address) return 'other-address';
  return mapping.confirmed === confirmMapping(mapping, manifest, address).confirmed
    ? 'confirmed'
    : 'schema-changed';
}

export const WHY_UNCONFIRMED = {
  new: 'AWP does not say what a field means. Check what each control sends before you drive.',
  'other-address':
    'This mapping was not confirmed at this address. A world of the same name may be another machine.',
  'schema-changed': 'The world’s schemas have changed since you confirmed the mapping.',
};

export const isSameDrive = (a: Mapping, b: Mapping) => a.embodiment === b.embodiment && a.type === b.type;

/** One mapping for each drive: the one confirmed at this address, or else the first. */
export function offeredAt(kept: Mapping[], address: string): Mapping[] {
  const isHere = (mapping: Mapping) => Number(confirmedAddress(mapping) === address);
  const ranked = kept.toSorted((a, b) => isHere(b) - isHere(a));
  return ranked.filter((mapping) => ranked.find((other) => isSameDrive(other, mapping)) === mapping);
}

/** Whoever imports it confirms it for themselves. */
export const exportMapping = ({ confirmed, ...mapping }: Mapping) => `${JSON.stringify(mapping, null, 2)}\n`;
