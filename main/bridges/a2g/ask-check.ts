// Whether a decide request keeps to the game's own manifest.
import { isObject } from '#shared/base/json.ts';
import { actionsOf, fieldsOfScope, own } from './game-manifest.ts';
import type { AskedEntity, Fields, FieldType, GameManifest, Request } from './messages.ts';
import { invalid } from './refusal.ts';

const isText = (value: unknown) => typeof value === 'string' && /^.{0,80}$/su.test(value);
const isVector = (length: number) => (value: unknown) =>
  Array.isArray(value) && value.length === length && value.every(Number.isFinite);

const PLAIN_TYPES: Record<Extract<FieldType, string>, [wanted: string, fits: (value: unknown) => boolean]> = {
  number: ['a number', Number.isFinite],
  boolean: ['true or false', (value) => typeof value === 'boolean'],
  string: ['a string of up to 80 characters', isText],
  entity_ref: ['an entity’s id', isText],
  vector2: ['2 numbers', isVector(2)],
  vector3: ['3 numbers', isVector(3)],
};

function checkValue(where: string, type: FieldType, value: unknown): void {
  if (typeof type === 'string') {
    const [wanted, fits] = PLAIN_TYPES[type];
    if (!fits(value)) throw invalid(`${where} must be ${wanted}.`);
  } else if (Array.isArray(type)) {
    if (!type.some((option) => option === value))
      throw invalid(`${where} must be one of ${type.join(', ')}.`);
  } else {
    if (!Array.isArray(value) || value.length > type.max)
      throw invalid(`${where} must be a list of up to ${type.max} items.`);
    value.forEach((item, index) => checkValues(`${where}[${index}]`, type.list, item));
  }
}

function checkValues(where: string, fields: Fields | undefined, values: unknown): void {
  if (!isObject(values)) throw invalid(`${where} must be an object.`);
  const stray = Object.keys(values).find((name) => !own(fields, name));
  if (stray !== undefined) throw invalid(`${where}.${stray} is not a field in the manifest.`);
  for (const [name, type] of Object.entries(fields ?? {})) {
    if (!Object.hasOwn(values, name)) throw invalid(`${where}.${name} is missing.`);
    checkValue(`${where}.${name}`, type, values[name]);
  }
}

function checkEntity(manifest: GameManifest, entity: AskedEntity): void {
  const { id, legal_actions: legal, profile, trigger } = entity;
  const type = own(manifest.entity_types, entity.type);
  if (!type) throw invalid(`${id} has the type ${entity.type}, which is not declared.`);
  const declared = actionsOf(type);
  if (declared.length === 0) throw invalid(`${id} has the type ${entity.type}, which is observe-only.`);
  checkValues(`${id}: observation`, type.fields, entity.observation);

  if (Array.isArray(legal) !== !type.decisions)
    throw invalid(`${id}: legal_actions must be ${type.decisions ? 'a list for each slot' : 'a list'}.`);
  for (const [slot, actions] of Array.isArray(legal)
    ? [[undefined, legal] as const]
    : Object.entries(legal)) {
    const stray = actions.find((action) => !declared.some((it) => it.slot === slot && it.action === action));
    if (stray !== undefined) throw invalid(`${id}: ${stray} is not an action of ${slot ?? entity.type}.`);
  }

  if (trigger !== undefined && own(type.events, trigger) === undefined)
    throw invalid(`${id}: ${trigger} is not an event of ${entity.type}.`);
  if (profile === undefined) return;
  const worn = own(manifest.profiles, profile);
  if (!worn) throw invalid(`${id}: the profile ${profile} is not declared.`);
  if ((worn.type ?? entity.type) !== entity.type)
    throw invalid(`${id}: the profile ${profile} is not for ${entity.type}.`);
}

export function checkAsk(manifest: GameManifest, request: Request<'decide'>): void {
  const { world, scope, scope_state = {}, entities } = request;
  checkValues('world', manifest.world_fields, world);
  if (scope !== undefined) checkValues('scope_state', fieldsOfScope(manifest, scope), scope_state);
  for (const entity of entities) {
    if (entities.find(({ id }) => id === entity.id) !== entity)
      throw invalid(`${entity.id} is listed twice.`);
    checkEntity(manifest, entity);
  }
}
