import { isObject } from '../base/json.ts';
import { holdsRedaction } from '../data/redaction.ts';
import { error, warning, type Fault } from './rule.ts';

const NO_OWN_ID = error(
  'AWP-SCN-001',
  'An entity has no id of its own',
  'Give each entity a string id that no other has.',
);
const REUSED_ID = warning(
  'AWP-SCN-001',
  'An entity’s id seems to be used again for another',
  'Give a new entity a new id, and put what changes in its state.',
);
const PARTIAL_SNAPSHOT = warning(
  'AWP-SCN-003',
  'A relation names an entity that the snapshot lacks',
  'List every entity in a keyframe, and drop the relations of those that are gone.',
);

const MOST_REMEMBERED = 20_000;

/** Makes the check of one scene channel's keyframes. It gives the first fault of each kind. */
export function sceneCheck(): (scene: unknown) => Iterable<Fault> {
  const known = new Map<string, { class: unknown; frame: number }>();
  let frame = 0;
  return (scene) => {
    if (!isObject(scene) || !Array.isArray(scene.entities)) return [];
    if (known.size > MOST_REMEMBERED) known.clear();
    frame += 1;
    const faults = new Map<Fault[0], string>();
    const note = (...[rule, detail]: Fault) => faults.has(rule) || faults.set(rule, detail);
    for (const entity of scene.entities as unknown[]) {
      if (!isObject(entity)) continue;
      const { id } = entity;
      if (typeof id !== 'string') {
        if (id === undefined) note(NO_OWN_ID, 'an entity has no id');
        continue;
      }
      const kind = typeof entity.class === 'string' ? entity.class : undefined;
      const before = known.get(id);
      if (!before) {
        known.set(id, { class: kind, frame });
        continue;
      }
      if (before.frame === frame && !holdsRedaction(id)) note(NO_OWN_ID, `“${id}” is there twice`);
      else if (before.frame < frame - 1 && before.class !== kind)
        note(REUSED_ID, `“${id}” is back with another class`);
      [before.class, before.frame] = [kind, frame];
    }
    const isAbsent = (id: unknown): id is string => typeof id === 'string' && known.get(id)?.frame !== frame;
    for (const relation of Array.isArray(scene.relations) ? (scene.relations as unknown[]) : []) {
      const absent = isObject(relation) ? [relation.subject, relation.object].find(isAbsent) : undefined;
      if (absent !== undefined) note(PARTIAL_SNAPSHOT, `there is no “${absent}”`);
    }
    return faults;
  };
}
