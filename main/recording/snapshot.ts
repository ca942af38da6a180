// Saves what was derived from a source as it stands in memory. Only the build that saved it ever reads it,
// so there is no format to keep.
import { deserialize, serialize } from 'node:v8';
import { ClockOffset } from '#shared/awp/clock-offset.ts';
import { ActionTable } from '#shared/model/action-table.ts';
import { Exchanges } from '#shared/model/exchanges.ts';
import { History } from '#shared/model/history.ts';
import { ChannelHealth, LinkHealth } from '#shared/model/link-health.ts';
import { Losses } from '#shared/model/losses.ts';
import { OperatorLog } from '#shared/model/operator-log.ts';
import { SessionClock } from '#shared/model/session-clock.ts';
import { SessionFold } from '#shared/model/session-fold.ts';
import { SessionOwners } from '#shared/model/session-owners.ts';
import { Table } from '#shared/model/table.ts';
import { TransformIndex, TransformIndexes } from '#shared/model/transform-index.ts';
import { UsableFrames } from '#shared/model/usable-frames.ts';
import { Findings } from '#shared/model/findings.ts';
import { Extremes, Signal } from './signal.ts';
import { SignalSummaries } from './signal-summaries.ts';

export const SAVED_CLASSES = [
  Table,
  History,
  ActionTable,
  ChannelHealth,
  ClockOffset,
  Exchanges,
  Extremes,
  Findings,
  LinkHealth,
  Losses,
  OperatorLog,
  SessionClock,
  SessionFold,
  SessionOwners,
  Signal,
  SignalSummaries,
  TransformIndex,
  TransformIndexes,
  UsableFrames,
];
const PROTOTYPES: object[] = SAVED_CLASSES.map(({ prototype }) => prototype);

/** The objects of each class that can be reached from `root`. Only through those can a path lead back. */
function instancesIn(root: unknown): Set<object>[] {
  const instances = PROTOTYPES.map(() => new Set<object>());
  const visit = (value: unknown): void => {
    if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return;
    if (Array.isArray(value) || value instanceof Set || value instanceof Map) {
      for (const member of value) visit(member);
      return;
    }
    const prototype = Object.getPrototypeOf(value) as object | null;
    if (prototype && prototype !== Object.prototype) {
      const ofClass = instances[PROTOTYPES.indexOf(prototype)];
      if (!ofClass) throw new TypeError(`A ${value.constructor.name} cannot be saved`);
      if (ofClass.has(value)) return;
      ofClass.add(value);
    }
    Object.values(value).forEach(visit);
  };
  visit(root);
  return instances;
}

/** V8 keeps each object's identity and drops its class, so the classes are listed beside it. */
export const toSnapshot = (root: unknown): Buffer => serialize([root, instancesIn(root)]);

export function fromSnapshot(bytes: Buffer): unknown {
  const [root, instances] = deserialize(bytes) as [unknown, Set<object>[]];
  for (const [number, prototype] of PROTOTYPES.entries())
    for (const instance of instances[number] ?? []) Object.setPrototypeOf(instance, prototype);
  return root;
}
