// A game's entities as the payloads of `scene` and `fields`.
import type { GameAxes } from '#shared/api/a2g.ts';
import type { OrderKind } from '#shared/awp/game-extension.ts';
import { legalIn } from './game-manifest.ts';
import type { GameEntity } from './population.ts';
import { EMBODIMENT, FRAME } from './world-manifest.ts';

/** AWP is right-handed with z up. Godot's 2D y points down the screen, and Unity is left-handed. */
const TO_AWP: Record<GameAxes, (position: number[]) => number[]> = {
  godot: ([x = 0, y = 0, z]) => (z === undefined ? [x, -y, 0] : [x, -z, y]),
  unity: ([x = 0, y = 0, z]) => (z === undefined ? [x, y, 0] : [x, z, y]),
  awp: ([x = 0, y = 0, z = 0]) => [x, y, z],
};

interface SceneTerms {
  axes: GameAxes;
  /** By entity type, each with its action type. */
  kinds: Map<string, [string, OrderKind][]>;
  steered: Set<GameEntity>;
}

export function sceneGraph(entities: GameEntity[], { axes, kinds, steered }: SceneTerms) {
  const ids = new Set(entities.map(({ id }) => id));
  return {
    entities: entities.map((entity) => {
      const { id, type, name, state, decision, profile, position, fields, legal = [] } = entity;
      return {
        id,
        class: type,
        pose: position && { frame: FRAME, p_m: TO_AWP[axes](position), q: [0, 0, 0, 1] },
        affordances: (kinds.get(type) ?? [])
          .filter(([, { slot, action }]) => legalIn(legal, slot).includes(action))
          .map(([actionType]) => actionType),
        state: { name: name === id ? undefined : name, doing: state, decision, profile, ...fields },
        controlled_by: steered.has(entity) ? EMBODIMENT : null,
      };
    }),
    relations: entities.flatMap(({ id, parent }) =>
      parent !== undefined && ids.has(parent) ? { type: 'part_of', subject: id, object: parent } : [],
    ),
  };
}

const holdsNumbers = (value: unknown) => typeof value === 'number' || Array.isArray(value);

/**
 * Keyed by id, so that a plotted path stays with its entity while others come and go. An entity's numbers share an
 * axis, on which a position in pixels would flatten the rest, so it is among them only if there are no others.
 */
export const fieldsById = (entities: GameEntity[]) => ({
  entities: Object.fromEntries(
    entities.map(({ id, fields, position }) => [
      id,
      Object.values(fields).some(holdsNumbers) ? fields : { position, ...fields },
    ]),
  ),
  positions: Object.fromEntries(entities.map(({ id, position }) => [id, position])),
});
