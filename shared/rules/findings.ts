import { Table } from '../model/table.ts';
import type { StudioRecord } from '../records.ts';

/** What a finding needs of its record. */
export type Place = Pick<StudioRecord, 'timeNs' | 'line'>;

/** One way in which a record is wrong. */
export interface Finding {
  /** The requirement's id, such as `AWP-LIF-001`. */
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

/** The repeats of a finding. `detail`, `timeNs` and `line` are those of the first. */
export interface FindingGroup extends Finding {
  id: number;
  timeNs: number;
  line?: number;
  count: number;
}

/** A source's findings, grouped. A repeat costs a row of numbers. */
export class Findings {
  private readonly groups = new Map<string, { first: FindingGroup; repeats: Table<'timeNs'> }>();

  add({ timeNs, line }: Place, finding: Finding): void {
    const key = [finding.rule, finding.side, finding.title].join('\n');
    let group = this.groups.get(key);
    if (!group) {
      const first = { ...finding, id: this.groups.size, timeNs, line, count: 1 };
      this.groups.set(key, (group = { first, repeats: new Table('timeNs') }));
    }
    // A request may be found at fault only later, so this is not always the last in time.
    const { repeats } = group;
    let row = repeats.length;
    repeats.append({ timeNs });
    for (; row > 0 && repeats.get(row - 1, 'timeNs') > timeNs; row--)
      repeats.set(row, 'timeNs', repeats.get(row - 1, 'timeNs'));
    repeats.set(row, 'timeNs', timeNs);
    if (row === 0) group.first = { ...group.first, detail: finding.detail, timeNs, line };
  }

  /** In order of their first occurrence. */
  groupsAt(cursorNs: number): FindingGroup[] {
    return [...this.groups.values()]
      .map(({ first, repeats }) => ({ ...first, count: repeats.countUpTo('timeNs', cursorNs) }))
      .filter(({ count }) => count > 0);
  }

  /** The first occurrence of a group after a time. */
  occurrenceAfter(id: number, afterNs: number): number | undefined {
    const repeats = [...this.groups.values()][id]?.repeats;
    return repeats?.row(repeats.countUpTo('timeNs', afterNs))?.timeNs;
  }
}
