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

export const scopeKey = ({ session, connection, isProvisional }: Scope) =>
  [session?.openedNs, connection, isProvisional].join();
