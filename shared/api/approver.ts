// The studio's approver connections, as a window sees and controls them.
import type { ApprovalRecord, ApproverStatus, InboxAlert, InboxState } from '../control/approvals/inbox.ts';
import type { Decision } from '../data/decision.ts';
import type { WorldAddress } from './link.ts';

export interface ApproverRequest {
  address: WorldAddress;
  /** Absent: the one kept for this address. */
  approverToken?: string;
  keepToken?: boolean;
  /** The ordinary bearer, for observing the world if nothing else shows it. */
  token?: string;
}

export interface ApproverInfo extends ApproverStatus {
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

export interface ApprovalsState extends Pick<InboxState, 'cards' | 'standing' | 'problem'> {
  worlds: ApproverInfo[];
  /** The newest of the history. */
  recent: ApprovalRecord[];
  alerts: Alert[];
  operator: string;
  hasSound: boolean;
  /** The addresses whose approver token is kept. */
  keptUrls: string[];
}

export interface ApproversApi {
  startApprover(request: ApproverRequest): Promise<void>;
  stopApprover(world: string): Promise<void>;
  forgetApproverToken(url: string): void;
  /** The operator's name is added by the engine. */
  decide(key: string, decision: Omit<Decision, 'operator'>): Promise<ApprovalRecord>;
  dismissRequest(key: string): void;
  approvalHistory(): ApprovalRecord[];
  setOperator(change: { operator?: string; hasSound?: boolean }): void;
}
