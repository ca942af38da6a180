import Type from 'typebox';
import { ApprovalRecord } from '#shared/control/approvals/inbox.ts';
import { toProblem, type Problem } from '#shared/base/problem.ts';
import { isOwnerRunning, OWNER } from '../../system/process-identity.ts';
import { versionedFile } from '../../system/versioned-file.ts';
import { WriteBehind } from '../../system/write-behind.ts';

const KEPT_RECORDS = 500;

const file = versionedFile('awp-studio.approvals', 1, Type.Object({ records: Type.Array(ApprovalRecord) }));

/** An unconfirmed grant counts, since it may have arrived. */
export const mayStand = ({ standing, result }: ApprovalRecord, nowMs: number) =>
  standing !== undefined &&
  result !== 'settled-elsewhere' &&
  !standing.hasSessionEnded &&
  (standing.expiresAtMs ?? Infinity) > nowMs;

/** Settled requests, newest first. Trouble with the file never gets in the way of a decision. */
export class ApprovalHistory {
  problem: Problem | undefined;
  readonly #file: WriteBehind<ApprovalRecord[]>;

  constructor(path: string, onChange: () => void) {
    const read = async () => (await file.read(path))?.records;
    const report = (error?: unknown) => {
      const advice = 'New decisions are kept only until the studio closes, unless that is mended.';
      const title = 'The approval history cannot be kept';
      const cause = error === undefined ? undefined : toProblem(error);
      this.problem = cause && { ...cause, advice, ...(cause.kind === 'internal' && { title }) };
      onChange();
    };
    const write = (records: ApprovalRecord[]) => file.write(path, { records });
    this.#file = new WriteBehind<ApprovalRecord[]>([], { path, read, write, onSaved: report });
    this.#file.refresh(read).then(onChange, report);
  }

  get records(): ApprovalRecord[] {
    return this.#file.current.filter(({ waitingIn }) => !waitingIn || !isOwnerRunning(waitingIn));
  }

  get saved(): Promise<void> {
    return this.#file.saved;
  }

  /** Stores the row that a waiting request is to have if the studio dies before it is settled. */
  addWaiting(record: ApprovalRecord): void {
    this.add({ ...record, waitingIn: OWNER });
  }

  add(record: ApprovalRecord): void {
    // A grant that is in force stays in view for longer than the rest.
    const keeps = (each: ApprovalRecord, at: number) =>
      at < KEPT_RECORDS || (at < 2 * KEPT_RECORDS && mayStand(each, record.settledAtMs));
    this.#file.change((records) =>
      [record, ...records.filter(({ key }) => key !== record.key)].filter(keeps),
    );
  }

  /** `change` returns nothing for a record that stays as it is. */
  amend(change: (record: ApprovalRecord) => ApprovalRecord | undefined): boolean {
    const isChanged = this.records.some((record) => change(record) !== undefined);
    if (isChanged) this.#file.change((records) => records.map((record) => change(record) ?? record));
    return isChanged;
  }
}
