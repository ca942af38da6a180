/** How a request left the inbox. */
export const RESULT_WORDS = {
  accepted: 'the world took the decision',
  'settled-elsewhere': 'settled elsewhere or expired',
  unconfirmed: 'sent, but the world did not confirm it',
  expired: 'expired undecided, by the studio’s estimate',
  dismissed: 'dismissed undecided',
  abandoned: 'undecided when it left the inbox',
} as const;
export type ApprovalResult = keyof typeof RESULT_WORDS;

/** By the JSON pointer of a param. What is not listed must be exactly as in the request. */
export type Latitude = Record<string, 'any' | { min: number; max: number }>;

export interface Decision {
  decision: 'approve' | 'deny';
  operator: string;
  note?: string;
  standing?: { latitude: Latitude; durationMs: number };
}

export interface DecisionEvent extends Omit<Decision, 'standing'> {
  session: string;
  approvalId: string;
  actionId: string;
  type: string;
  result: ApprovalResult;
  /** How long it stands, if it does. */
  standingMs?: number;
}
