import { Table } from './table.ts';
import type { StudioRecord } from '../data/records.ts';

/** What a finding needs of its record. */
export type RecordPlace = Pick<StudioRecord, 'timeNs' | 'line'>;

/** One way in which a record is wrong. */
export interface Finding {
  /** The requirement's id, such as `AWP-LIF-001`, or a `FILE-` name for what is no matter of the protocol. */
  rule: string;
  severity: 'error' | 'warning';
  /** Who is at fault; `log` is the file itself. */
  side: 'agent' | 'world' | 'log';
  /** What is wrong, in a few words that are the same for every repeat. */
  title: string;
  /** The particulars of this record. */
  detail: string;
  /** A sentence on what to change. */
  advice: string;
}

/** What a finding belongs to: a session, a connection that has none, or with neither the whole source. */
export interface Scope {
  session?: { id: string; openedNs: number };
  connection?: number;
  /** Set on the findings of a file's gaps, which are made anew whenever its end is reached. */
  isProvisional?: true;
}

/** The repeats of a finding in one scope. `detail`, `timeNs` and `line` are those of the first. */
export interface FindingGroup extends Finding, Scope {
  id: number;
  timeNs: number;
  line?: number;
  count: number;
}

interface Group {
  first: FindingGroup;
  repeats: Table<'timeNs'>;
}

export const scopeKey = ({ session, connection, isProvisional }: Scope) =>
  [session?.openedNs, connection, isProvisional].join();

/** A request may be found at fault only later, so a repeat is not always the last in time. Returns its row. */
function insertRepeat(repeats: Group['repeats'], timeNs: number): number {
  let row = repeats.length;
  repeats.append({ timeNs });
  for (; row > 0 && repeats.get(row - 1, 'timeNs') > timeNs; row--)
    repeats.set(row, 'timeNs', repeats.get(row - 1, 'timeNs'));
  repeats.set(row, 'timeNs', timeNs);
  return row;
}

/** A source's findings, grouped. A repeat costs a row of numbers. */
export class Findings {
  private readonly groups = new Map<number, Group>();
  private readonly scopes = new Map<string, Map<string, Group>>();
  private nextId = 0;
  /** How many payloads a live source passed over, to keep up. */
  unsampledPayloads = 0;

  add({ timeNs, line }: RecordPlace, finding: Finding, scope: Scope): void {
    const { rule, severity, side, title, detail, advice } = finding;
    const inScope = this.scopes.get(scopeKey(scope)) ?? new Map<string, Group>();
    this.scopes.set(scopeKey(scope), inScope);
    const key = [rule, side, title].join('\n');
    let group = inScope.get(key);
    if (!group) {
      const id = this.nextId++;
      const first = { rule, severity, side, title, detail, advice, ...scope, id, timeNs, line, count: 1 };
      inScope.set(key, (group = { first, repeats: new Table('timeNs') }));
      this.groups.set(id, group);
    }
    if (insertRepeat(group.repeats, timeNs) === 0) group.first = { ...group.first, detail, timeNs, line };
  }

  /** Gives a session what was found in its handshake, before it had opened or resumed. */
  move(from: Scope, to: Scope): void {
    for (const { first, repeats } of this.remove(from))
      for (let row = 0; row < repeats.length; row++)
        this.add({ timeNs: repeats.get(row, 'timeNs'), line: first.line }, first, to);
  }

  remove(scope: Scope): Group[] {
    const removed = [...(this.scopes.get(scopeKey(scope))?.values() ?? [])];
    this.scopes.delete(scopeKey(scope));
    for (const { first } of removed) this.groups.delete(first.id);
    return removed;
  }

  /** In order of their first occurrence. */
  groupsAt(cursorNs: number): FindingGroup[] {
    return [...this.groups.values()]
      .map(({ first, repeats }) => ({ ...first, count: repeats.countUpTo('timeNs', cursorNs) }))
      .filter(({ count }) => count > 0)
      .sort((a, b) => a.timeNs - b.timeNs);
  }

  /** The first occurrence of a group after a time. */
  occurrenceAfter(id: number, afterNs: number): number | undefined {
    const repeats = this.groups.get(id)?.repeats;
    return repeats?.row(repeats.countUpTo('timeNs', afterNs))?.timeNs;
  }
}
