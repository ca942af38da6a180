import type { Static } from 'typebox';
import type { TimeRange } from '../data/time-range.ts';
import type { History } from '../tables/history.ts';
import type { Pages } from '../tables/pages.ts';
import { asTables, Tables } from '../tables/tables.ts';
import { scopeKey, type Finding, type FindingGroup, type RecordPlace, type Scope } from './finding.ts';
import * as Stored from './stored.ts';

const openGroup = (tables: Tables, first?: Static<typeof Stored.Finding>) => ({
  tables,
  first: tables.json('first', Stored.Finding, first),
  repeats: tables.table('repeats', 'timeNs'),
});
type Group = ReturnType<typeof openGroup>;

/** Where a group lies, which is known without reading it. */
export interface FindingSpan extends TimeRange {
  id: number;
  isError: boolean;
}

/** A source's findings, grouped. A repeat costs a row of numbers, and a group is in memory while its scope lasts. */
export class Findings {
  /** How many payloads a live source passed over, to keep up. */
  readonly unsampled: { payloads: number };
  readonly #pages: Pages;
  /** A group's id is its row. Its time is that of its first occurrence, or infinite once it has been removed. */
  readonly #groups: History<Group, 'lastNs' | 'isError'>;
  readonly #idsByScope = new Map<string, Map<string, number>>();

  constructor(tables: Tables) {
    this.#pages = tables.pages;
    this.unsampled = tables.numbers('unsampled', { payloads: 0 });
    const encoding = asTables(tables.pages, (saved) => openGroup(saved));
    this.#groups = tables.history('groups', encoding, 'lastNs', 'isError');
  }

  add({ timeNs, line }: RecordPlace, finding: Finding, scope: Scope): void {
    const { rule, severity, side, title, detail, advice } = finding;
    const ids = this.#idsByScope.get(scopeKey(scope)) ?? new Map<string, number>();
    this.#idsByScope.set(scopeKey(scope), ids);
    const key = [rule, side, title].join('\n');
    let id = ids.get(key);
    if (id === undefined) {
      const group = openGroup(new Tables(this.#pages), {
        rule,
        severity,
        side,
        title,
        detail,
        advice,
        ...scope,
        line,
      });
      id = this.#groups.begin(timeNs, group, { lastNs: Infinity, isError: Number(severity === 'error') });
      ids.set(key, id);
    }
    const group = this.#groups.get(id);
    // A request may be found at fault only later, so a repeat is not always the last in time.
    if (group?.repeats.insert('timeNs', { timeNs }) !== 0) return;
    Object.assign(group.first, { detail, line });
    this.#groups.index.set(id, 'timeNs', timeNs);
  }

  /** Gives a session what was found in its handshake, before it had opened or resumed. */
  move(from: Scope, to: Scope): void {
    for (const { first, repeats } of this.remove(from)) {
      for (let row = 0; row < repeats.length; row++)
        this.add({ timeNs: repeats.get(row, 'timeNs'), line: first.line }, first, to);
    }
  }

  remove(scope: Scope): Group[] {
    const ids = [...(this.#idsByScope.get(scopeKey(scope))?.values() ?? [])];
    const removed = [...this.#groups.each(ids)];
    for (const id of ids) this.#groups.index.set(id, 'timeNs', Infinity);
    this.release(scope);
    return removed;
  }

  /** Takes a scope's groups out of memory. Whatever is found in it later begins new ones. */
  release(scope: Scope): void {
    for (const id of this.#idsByScope.get(scopeKey(scope))?.values() ?? []) {
      const repeats = this.#groups.get(id)?.repeats;
      this.#groups.index.set(id, 'lastNs', repeats?.get(repeats.length - 1, 'timeNs') ?? NaN);
      this.#groups.release(id);
    }
    this.#idsByScope.delete(scopeKey(scope));
  }

  /** The groups that may occur in a range. */
  *spansDuring(range: TimeRange): Generator<FindingSpan> {
    const { index } = this.#groups;
    for (let id = 0; id < index.length; id++) {
      const [fromNs, toNs] = [index.get(id, 'timeNs'), index.get(id, 'lastNs')];
      if (fromNs < Infinity && fromNs <= range.toNs && toNs >= range.fromNs)
        yield { id, fromNs, toNs, isError: index.get(id, 'isError') === 1 };
    }
  }

  groupAt(id: number, cursorNs: number): FindingGroup | undefined {
    const group = this.#groups.get(id);
    return (
      group && {
        ...group.first,
        id,
        timeNs: this.#groups.timeOf(id),
        count: group.repeats.countUpTo('timeNs', cursorNs),
      }
    );
  }

  /** The last `limit` groups, in order of their first occurrence. */
  groupsAt(cursorNs: number, limit = Infinity): FindingGroup[] {
    let ids: number[] = [];
    for (const { id } of this.spansDuring({ fromNs: -Infinity, toNs: cursorNs }))
      if (ids.push(id) > 2 * limit) ids = ids.slice(-limit);
    return ids
      .slice(-limit)
      .flatMap((id) => this.groupAt(id, cursorNs) ?? [])
      .sort((a, b) => a.timeNs - b.timeNs);
  }

  /** The first occurrence of a group after a time. */
  occurrenceAfter(id: number, afterNs: number): number | undefined {
    const repeats = this.#groups.timeOf(id) < Infinity ? this.#groups.get(id)?.repeats : undefined;
    return repeats?.row(repeats.countUpTo('timeNs', afterNs))?.timeNs;
  }
}
