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

/** Settled requests, newest first. Trouble with the file never gets in the way of a decision. */
export class History {
  records: ApprovalRecord[] = [];
  problem: Problem | undefined;
  /** Nothing if the file could not be read, so that it is not overwritten. */
  readonly #path: string | undefined;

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
    this.#save([record, ...this.records].filter(keeps));
  }

  /** `change` returns nothing for a record that stays as it is. */
  amend(change: (record: ApprovalRecord) => ApprovalRecord | undefined): boolean {
    const records = this.records.map((record) => change(record) ?? record);
    const isChanged = records.some((record, at) => record !== this.records[at]);
    if (isChanged) this.#save(records);
    return isChanged;
  }

  #save(records: ApprovalRecord[]): void {
    this.records = records;
    if (this.#path === undefined) return;
    try {
      file.write(this.#path, { records });
      this.problem = undefined;
    } catch (error) {
      this.problem = { ...toProblem(error), title: 'The approval history cannot be written' };
    }
  }
}
