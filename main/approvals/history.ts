import Type from 'typebox';
import { ApprovalRecord } from '#shared/api/approvals.ts';
import { toProblem, type Problem } from '#shared/problem.ts';
import { versionedFile } from '../library/versioned-file.ts';

const KEPT_RECORDS = 500;

const file = versionedFile('awp-studio.approvals', 1, Type.Object({ records: Type.Array(ApprovalRecord) }));

/** An unconfirmed grant counts, since it may have arrived. */
export const mayStand = ({ standing, result }: ApprovalRecord, nowMs: number) =>
  standing !== undefined &&
  result !== 'settled-elsewhere' &&
  !standing.hasSessionEnded &&
  (standing.expiresAtMs ?? Infinity) > nowMs;

type Change = (records: ApprovalRecord[]) => ApprovalRecord[];

/** Settled requests, newest first. Trouble with the file never gets in the way of a decision. */
export class History {
  records: ApprovalRecord[] = [];
  problem: Problem | undefined;
  /** Nothing if the file could not be read, so that it is not overwritten. */
  readonly #path: string | undefined;
  /** Changes that the disk has not taken yet. */
  #unsaved: Change[] = [];

  constructor(path: string) {
    try {
      this.records = file.read(path)?.records ?? [];
      this.#path = path;
    } catch (error) {
      this.problem = {
        ...toProblem(error),
        advice: 'Until it is moved away, new decisions are not kept for the next launch.',
      };
    }
  }

  add(record: ApprovalRecord): void {
    // A grant that is in force stays in view for longer than the rest.
    const keeps = (each: ApprovalRecord, at: number) =>
      at < KEPT_RECORDS || (at < 2 * KEPT_RECORDS && mayStand(each, record.settledAtMs));
    this.#apply((records) => [record, ...records].filter(keeps));
  }

  /** `change` returns nothing for a record that stays as it is. */
  amend(change: (record: ApprovalRecord) => ApprovalRecord | undefined): boolean {
    const isChanged = this.records.some((record) => change(record) !== undefined);
    if (isChanged) this.#apply((records) => records.map((record) => change(record) ?? record));
    return isChanged;
  }

  /** Changes the file as it is now, since another studio may have added to it. */
  #apply(change: Change): void {
    this.records = change(this.records);
    if (this.#path === undefined) return;
    this.#unsaved.push(change);
    try {
      this.records = file.update(this.#path, (saved) => ({
        records: saved ? this.#unsaved.reduce((records, each) => each(records), saved.records) : this.records,
      })).records;
      this.#unsaved = [];
      this.problem = undefined;
    } catch (error) {
      this.problem = { ...toProblem(error), title: 'The approval history cannot be written' };
    }
  }
}
