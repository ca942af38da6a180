import { type ParsedMessage, type RpcMessage } from '../awp/json-rpc.ts';
import type { ActionSubmit } from '../awp/schemas/action.ts';
import type { SessionReady } from '../awp/schemas/session.ts';
import { NS_PER_MS } from '../awp/units.ts';
import type { PendingRequest } from '../model/exchanges.ts';
import type { RecordOf, StudioRecord } from '../data/records.ts';
import type { Finding } from '../model/finding.ts';
import type { Sequenced } from './sequenced.ts';
import type { KnownAction, ChannelTerms, SessionTerms } from './session-terms.ts';
import type { RuleContext } from './context.ts';

export const inMs = (ns: number) => `${Math.round(ns / NS_PER_MS)} ms`;

export type Side = 'agent' | 'world';

/** What is the same for every finding of a rule. */
export type Rule = Pick<Finding, 'rule' | 'severity' | 'title' | 'advice'>;

export type Fault = [rule: Rule, detail: string];

const ruleOf =
  (severity: Rule['severity']) =>
  (rule: string, title: string, advice: string): Rule => ({ rule, severity, title, advice });
export const error = ruleOf('error');
export const warning = ruleOf('warning');

export interface SeenMessage extends ParsedMessage {
  record: RecordOf<'message'>;
  side: Side;
  /** The request that it is, or answers. */
  request: PendingRequest | undefined;
  /** For a reply, that of its request. */
  method: string | undefined;
  /** Its session, as it stood before this message. */
  terms: SessionTerms | undefined;
  /** Set on a submission and on the reply to one. */
  submit: ActionSubmit | undefined;
  sequenced: Sequenced | undefined;
  /** What was known of the action that it concerns. */
  action: KnownAction | undefined;
  /** Whether it has the next `status_seq`, so that it is no repeat and nothing before it is missing. */
  isNews: boolean;
  /** Whether it is such news, and admits a submission. */
  isAdmission: boolean;
}

export interface SeenFrame {
  record: RecordOf<'frame'>;
  side: Side;
  terms: SessionTerms;
  /** Absent if the session does not hold that channel, in that direction. */
  channel: ChannelTerms | undefined;
}

/** The result of an open or a resume. */
interface SeenReady {
  record: StudioRecord;
  request: PendingRequest | undefined;
  ready: SessionReady;
  terms: SessionTerms;
}

/** Makes one source's instance of some related rules. */
export type RuleFamily = (source: RuleContext) => {
  message?(seen: SeenMessage): void;
  frame?(seen: SeenFrame): void;
  ready?(seen: SeenReady): void;
  forgetConnection?(connection: number): void;
  studioEvent?(record: RecordOf<'studio'>): void;
};

/** The params of a request or a notification, or the result of a reply. */
export const bodyOf = (message: RpcMessage): unknown =>
  'params' in message ? message.params : 'result' in message ? message.result : undefined;

/** A family's own state for each session or channel, made on first use. */
export function stateFor<Key extends object, State>(create: (key: Key) => State): (key: Key) => State {
  const states = new WeakMap<Key, State>();
  return (key) => {
    let state = states.get(key);
    if (state === undefined) states.set(key, (state = create(key)));
    return state;
  };
}
