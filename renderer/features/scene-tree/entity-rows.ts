import type { Entity, SceneGraph } from '#shared/codecs/kinds/scene.ts';

/** Relation types are free text. These say that one entity is within another; any other nests nothing. */
const SUBJECT_IS_CHILD =
  /^(on|on_top_of|in|inside|part_of|child_of|attached_to|(held|carried|supported)_by)$/;
const OBJECT_IS_CHILD = /^(carries|carrying|holds|holding|contains|supports|parent_of)$/;

export interface EntityRow {
  entity: Entity;
  depth: number;
  parent?: string;
  /** Absent for a leaf. */
  isOpen?: boolean;
  /** False for a row that a search shows only as the way to a match. */
  isMatch: boolean;
}

/** Each entity's parent. The first relation to give one stands, and a loop is cut where it closes. */
export function findParents({ entities, relations }: SceneGraph): Map<string, string> {
  const parents = new Map<string, string>();
  for (const { type, subject, object } of relations) {
    const [child, parent] = SUBJECT_IS_CHILD.test(type) ? [subject, object] : [object, subject];
    const nests = SUBJECT_IS_CHILD.test(type) || OBJECT_IS_CHILD.test(type);
    if (nests && entities.has(child) && entities.has(parent) && !parents.has(child))
      parents.set(child, parent);
  }
  const visitedFrom = new Map<string, string>();
  for (const start of entities.keys()) {
    let id: string | undefined = start;
    for (; id !== undefined && !visitedFrom.has(id); id = parents.get(id)) visitedFrom.set(id, start);
    if (id !== undefined && visitedFrom.get(id) === start) parents.delete(id);
  }
  return parents;
}

export function ancestorsOf(parents: ReadonlyMap<string, string>, id: string): string[] {
  const ancestors: string[] = [];
  for (let at = parents.get(id); at !== undefined; at = parents.get(at)) ancestors.push(at);
  return ancestors;
}

const textOf = (entity: Entity) =>
  [entity.id, entity.class, ...entity.affordances, JSON.stringify(entity.state)].join(' ').toLowerCase();

/** The rows in view. A search shows each entity that has all of its words, under its ancestors. */
export function entityRows(
  graph: SceneGraph,
  parents: ReadonlyMap<string, string>,
  opened: ReadonlySet<string>,
  search: string,
): EntityRow[] {
  const terms = search.toLowerCase().split(/\s+/).filter(Boolean);
  const all = [...graph.entities.values()];
  const matches = new Set(
    terms.length === 0 ? all : all.filter((it) => terms.every((term) => textOf(it).includes(term))),
  );
  const kept = new Set<string>();
  for (const match of matches)
    for (let id: string | undefined = match.id; id !== undefined && !kept.has(id); id = parents.get(id))
      kept.add(id);

  const children = new Map<string | undefined, Entity[]>();
  for (const entity of all.filter(({ id }) => kept.has(id)).reverse()) {
    const siblings = children.get(parents.get(entity.id)) ?? [];
    children.set(parents.get(entity.id), siblings);
    siblings.push(entity);
  }

  const rows: EntityRow[] = [];
  const waiting = (children.get(undefined) ?? []).map((entity) => ({ entity, depth: 0 }));
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const { entity, depth } = next;
    const own = children.get(entity.id);
    const isOpen = own && (terms.length > 0 || opened.has(entity.id));
    rows.push({ entity, depth, parent: parents.get(entity.id), isOpen, isMatch: matches.has(entity) });
    if (isOpen) for (const child of own) waiting.push({ entity: child, depth: depth + 1 });
  }
  return rows;
}
