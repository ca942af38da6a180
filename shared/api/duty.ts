// Being on duty for worlds' approval requests, as a window sees and steers it.
import type { ApprovalRecord, ApproverStatus, Decision, InboxAlert, InboxState } from './approvals.ts';
import type { WorldAddress } from './link.ts';

export interface DutyRequest {
  address: WorldAddress;
  /** Absent: the one kept for this address. */
  approverToken?: string;
  keepToken?: boolean;
  /** The ordinary bearer, for observing the world if nothing else shows it. */
  token?: string;
}

export interface DutyInfo extends ApproverStatus {
  url: string;
  isDemo: boolean;
  sinceMs: number;
  /** The open sources that show this world. */
  sources: string[];
}

export interface Alert extends Omit<InboxAlert, 'kind'> {
  /** Rises with each alert, so a window raises each once. */
  number: number;
}

export interface DutyState extends Pick<InboxState, 'cards' | 'standing' | 'problem'> {
  worlds: DutyInfo[];
  /** The newest of the history. */
  recent: ApprovalRecord[];
  alerts: Alert[];
  operator: string;
  hasSound: boolean;
  /** The addresses whose approver token is kept. */
  keptUrls: string[];
}

export interface DutyApi {
  startDuty(request: DutyRequest): Promise<void>;
  endDuty(world: string): Promise<void>;
  forgetApproverToken(url: string): void;
  /** The operator's name is added by the engine. */
  decide(key: string, decision: Omit<Decision, 'operator'>): Promise<ApprovalRecord>;
  dismissRequest(key: string): void;
  approvalHistory(): ApprovalRecord[];
  setOperator(change: { operator?: string; hasSound?: boolean }): void;
}
