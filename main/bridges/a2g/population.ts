import { NS_PER_MS } from '#shared/awp/units.ts';
import type { WorldNotice } from '../../awp/host/world.ts';
import { MOST_LISTED_ENTITIES, type AskedEntity, type Request } from './messages.ts';

const MOST_ENTITIES = 1024;

/** One life of an entity. An id that comes back is another. */
export interface GameEntity {
  readonly id: string;
  readonly type: string;
  name?: string;
  /** What the game says it is really doing. */
  state?: string;
  position?: number[];
  parent?: string;
  profile?: string;
  fields: Record<string, unknown>;
  /** As of the last ask. */
  legal?: AskedEntity['legal_actions'];
  /** The last answer, in words. */
  decision?: string;
  isListed: boolean;
  heardNs: number;
}

type Sighting = Pick<AskedEntity, 'id' | 'type' | 'position' | 'parent' | 'profile'>;

/** A list of objects can be large and does not plot. The exchanges have it. */
const isFlat = ([, value]: [string, unknown]) =>
  !Array.isArray(value) || (value.length > 0 && typeof value[0] === 'number');
export const flatFields = (values: Record<string, unknown>) =>
  Object.fromEntries(Object.entries(values).filter(isFlat));

/** The entities that the game has now, from its telemetry and its asks. */
export class Population {
  readonly #entities = new Map<string, GameEntity>();
  readonly #announce: (happening: WorldNotice) => void;

  constructor(announce: (happening: WorldNotice) => void) {
    this.#announce = announce;
  }

  get all(): GameEntity[] {
    return [...this.#entities.values()];
  }

  find(id: string): GameEntity | undefined {
    return this.#entities.get(id);
  }

  list(listed: Request<'telemetry'>['entities'], nowNs: number): void {
    const ids = new Set(listed.map(({ id }) => id));
    for (const entity of this.all) {
      if (!entity.isListed || ids.has(entity.id)) continue;
      // A full list may have had no room for it.
      if (listed.length < MOST_LISTED_ENTITIES) this.#remove(entity);
      else entity.isListed = false;
    }
    for (const sighting of listed) {
      const { name, state, parent, fields = {} } = sighting;
      Object.assign(this.#see(sighting, fields, nowNs), { name, state, parent, isListed: true });
    }
  }

  ask(asked: AskedEntity, nowNs: number): void {
    this.#see(asked, flatFields(asked.observation), nowNs).legal = asked.legal_actions;
  }

  /** Nothing says that an entity has gone if telemetry does not list it, so it lasts while it is asked about. */
  forgetUnheard(nowNs: number, patienceMs: (type: string) => number): void {
    for (const entity of this.#entities.values())
      if (!entity.isListed && nowNs - entity.heardNs > patienceMs(entity.type) * NS_PER_MS)
        this.#remove(entity);
  }

  clear(): void {
    for (const entity of this.all) this.#remove(entity);
  }

  #see(sighting: Sighting, fields: Record<string, unknown>, nowNs: number): GameEntity {
    const { id, type } = sighting;
    const known = this.#entities.get(id);
    if (known && known.type !== type) this.#remove(known);
    const entity = this.#entities.get(id) ?? this.#add({ id, type, fields, isListed: false, heardNs: nowNs });
    entity.heardNs = nowNs;
    entity.position = sighting.position ?? entity.position;
    entity.parent = sighting.parent ?? entity.parent;
    entity.profile = sighting.profile ?? entity.profile;
    entity.fields = mergeFields(entity.fields, fields);
    return entity;
  }

  #add(entity: GameEntity): GameEntity {
    if (this.#entities.size >= MOST_ENTITIES)
      this.#remove(this.all.reduce((oldest, other) => (other.heardNs < oldest.heardNs ? other : oldest)));
    this.#entities.set(entity.id, entity);
    this.#announce({ event: 'entity_appeared', detail: { entity: entity.id, class: entity.type } });
    return entity;
  }

  #remove({ id, type }: GameEntity): void {
    this.#entities.delete(id);
    this.#announce({ event: 'entity_removed', detail: { entity: id, class: type } });
  }
}

/** What an ask and telemetry can hold between them. */
const MOST_FIELDS = 48;

/** An ask and telemetry may have different fields, so each adds to the other's. */
export function mergeFields(before: Record<string, unknown>, news: Record<string, unknown>) {
  const merged = { ...before, ...news };
  return Object.keys(merged).length > MOST_FIELDS ? news : merged;
}
