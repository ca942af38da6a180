// The AWP manifest for a game. It names the game's types and actions and no entity, so it outlasts them all.
import { PROTOCOL_VERSION } from '#shared/awp/methods.ts';
import type { ActionType, Channel, WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { GAME_CHANNELS, GAME_EXTENSION, type OrderKind } from '#shared/awp/game-extension.ts';
import { PRODUCT } from '#shared/base/product.ts';
import { actionsOf } from './game-manifest.ts';
import { DEFAULT_TTL_MS, Identifier, type Request } from './messages.ts';

export const RATE_HZ = 5;
export const FRAME = 'world';
export const EMBODIMENT = 'director';
const WATCHDOG_MS = 3000;
const ABORT_MARGIN_MS = 1000;

const PARAMS = {
  type: 'object',
  properties: {
    entity: { ...Identifier, description: 'The id of an entity in the scene.' },
    hold: { type: 'boolean', description: 'Give the order again at every ask, until it is cancelled.' },
  },
  required: ['entity'],
  additionalProperties: false,
};

const channel = (id: string, modality: string, fields: string[], description: string): Channel => ({
  id,
  modality,
  rate_hz: RATE_HZ,
  loss_class: id === GAME_CHANNELS.exchanges ? 'reliable' : 'latest-wins',
  stale_after_ms: 1000,
  schema: { fields, description },
});

const CHANNELS = [
  channel(
    GAME_CHANNELS.scene,
    'text/event+json',
    ['entities', 'relations'],
    'Every entity. Its affordances are the orders that were legal when the game last asked.',
  ),
  channel(
    GAME_CHANNELS.fields,
    'proprio/json',
    ['entities', 'world'],
    'The fields and position of each entity by its id, in the game’s own units and axes.',
  ),
  channel(GAME_CHANNELS.status, 'proprio/json', ['client_id', 'silent'], 'The state of the game.'),
  channel(
    GAME_CHANNELS.exchanges,
    'text/event+json',
    ['events'],
    'The game’s requests since the last frame, telemetry apart, each with its answer.',
  ),
];

/** An AWP identifier cannot begin with a digit, a dot, a colon or a dash, as an A2G name can. */
const identifierOf = (...names: (string | undefined)[]) =>
  names
    .filter((name) => name !== undefined)
    .join('.')
    .replace(/^(?![A-Za-z_])/, '_');

export function worldManifest({ game, manifest }: Request<'session'>): WorldManifest {
  const orders = new Map<string, OrderKind>();
  const actions = Object.entries(manifest.entity_types).flatMap(([entity_type, declared]) =>
    actionsOf(declared).map(({ slot, action, label }): ActionType => {
      const name = identifierOf(entity_type, slot, action);
      let type = name;
      // Names may hold dots themselves.
      for (let count = 2; orders.has(type); count++) type = `${name}-${count}`;
      orders.set(type, { entity_type, ...(slot !== undefined && { slot }), action });
      return {
        type,
        description: label,
        params_schema: PARAMS,
        duration: 'extended',
        preemption: 'replace',
        concurrency_group: identifierOf(entity_type, slot),
        max_abort_ms: (declared.decision_ttl_ms ?? DEFAULT_TTL_MS) + ABORT_MARGIN_MS,
      };
    }),
  );
  const name = game?.trim() ?? '';
  return {
    protocol_version: PROTOCOL_VERSION,
    world: { name: name || 'A2G game', version: PRODUCT.version, vendor: PRODUCT.vendor },
    time_models: ['streaming'],
    capabilities: {},
    embodiments: [
      {
        id: EMBODIMENT,
        kind: 'director',
        description:
          'Gives orders to the game’s entities, each of which takes effect when the game next asks. ' +
          'An order replaces only those to the same entity.',
        action_types: [...orders.keys()],
        channels: CHANNELS.map(({ id }) => id),
      },
    ],
    observation_channels: CHANNELS,
    action_schemas: actions,
    safety_policy: {
      envelopes: [],
      safe_state: { behavior: 'x-awpstudio.native', watchdog_ms: WATCHDOG_MS },
    },
    extensions: { [GAME_EXTENSION]: { orders: Object.fromEntries(orders) } },
  };
}
