import { type ParsedMessage } from '../awp/json-rpc.ts';
import type { SessionReady } from '../awp/schemas/session.ts';
import type { TimeRange } from '../data/time-range.ts';
import type { PendingRequest } from '../model/exchanges.ts';
import type { FoldChecker } from '../model/fold-checker.ts';
import type { Gap } from '../model/losses.ts';
import { readSubmit } from '../model/read-submit.ts';
import type { SessionFold } from '../model/session-fold.ts';
import { senderOf, type RecordOf, type StudioRecord } from '../data/records.ts';
import { RULE_FAMILIES } from './registry.ts';
import { stateFor, type RuleFamily, type SeenMessage } from './rule.ts';
import { readSequenced } from './sequenced.ts';
import { SessionTerms } from './session-terms.ts';
import { RuleContext, type FoldFacts } from './context.ts';
import { FILE_FAULTS } from './source-faults.ts';

/** Shows a fold's records to every rule family, with what they all need to know about each. */
export class Checker implements FoldChecker {
  readonly #context: RuleContext;
  readonly #families: ReturnType<RuleFamily>[];
  readonly #frameFamilies: ReturnType<RuleFamily>[];
  readonly #termsOf = stateFor((session: SessionFold) => new SessionTerms(session, this.#context.world));
  #newest: SessionTerms | undefined;
  #gapsAhead: TimeRange[] = [];

  constructor(fold: FoldFacts) {
    this.#context = new RuleContext(fold);
    this.#families = RULE_FAMILIES.map((family) => family(this.#context));
    this.#frameFamilies = this.#families.filter((family) => 'frame' in family);
  }

  markGap(gap: TimeRange): void {
    this.#gapsAhead.push(gap);
  }

  /** Within a gap, something may be missing between any two. */
  reach({ timeNs, connection }: StudioRecord): void {
    this.#context.connection = connection;
    if (this.#gapsAhead.length === 0) return;
    for (const { fromNs, toNs } of this.#gapsAhead) {
      if (fromNs <= timeNs) this.#context.missRecords({ timeNs: Math.min(timeNs, toNs) });
    }
    this.#gapsAhead = this.#gapsAhead.filter(({ toNs }) => toNs > timeNs);
  }

  message(
    record: RecordOf<'message'>,
    parsed: ParsedMessage,
    request: PendingRequest | undefined,
    session: SessionFold | undefined,
  ): void {
    const { message } = parsed;
    const side = senderOf(record) === 'world' ? 'world' : 'agent';
    // A log has what the world raises during a resume under the new connection, before that has a session.
    const isStray = this.#context.fold.log && side === 'world' && message.type === 'notification';
    const terms = session ? this.#termsOf(session) : isStray ? this.#newest : undefined;
    // If the result of that resume is what is missing, the replies that follow have no session here.
    if (!session && terms && !this.#context.hasMessagesSince(terms.readyNs))
      this.#context.missMessage(record);
    terms?.followGrants();

    const isDoubtful = message.type !== 'request' && request?.isAmbiguous;
    const method = 'method' in message ? message.method : isDoubtful ? undefined : request?.method;
    const submit =
      method === 'action.submit' && !request?.isFromWorld ? readSubmit(request?.params) : undefined;
    const sequenced = side === 'world' ? readSequenced(message, method) : undefined;
    const actionId = sequenced?.status?.action_id ?? submit?.action_id;
    const action = actionId === undefined ? undefined : terms?.actionOf(actionId);
    const { value, isTooDeep } = parsed;
    const wasCertain = !!terms && this.#context.hasMessagesSince(Math.max(terms.openedNs, terms.statusSeqNs));
    const isNews = wasCertain && sequenced?.seq === terms.statusSeq + 1;
    const seen: SeenMessage = {
      message,
      value,
      isTooDeep,
      record,
      side,
      request,
      method,
      terms,
      submit,
      sequenced,
      action,
      isNews,
      isAdmission: isNews && submit !== undefined && action?.state === 'submitted',
    };

    // What the studio says in a side's place is not that side's doing.
    if (!record.speaksFor) for (const family of this.#families) family.message?.(seen);
    terms?.follow(seen, this.#context.hasMessagesSince(Math.max(terms.openedNs, terms.statusSeqNs)));
  }

  frame(record: RecordOf<'frame'>, session: SessionFold): void {
    const terms = this.#termsOf(session);
    terms.followGrants();
    const side = record.author === 'world' ? 'world' : 'agent';
    const granted = terms.channels.get(record.frame.channel_id);
    const seen = {
      record,
      side,
      terms,
      channel: (granted?.sender ?? side) === side ? granted : undefined,
    } as const;
    for (const family of this.#frameFamilies) family.frame?.(seen);
  }

  ready(
    record: StudioRecord,
    request: PendingRequest | undefined,
    ready: SessionReady,
    session: SessionFold,
  ): void {
    const { timeNs, connection } = record;
    const terms = (this.#newest = this.#termsOf(session));
    const isResume = request ? request.method === 'session.resume' : ready.replay_to_status_seq !== undefined;
    if (!isResume && !terms.ready) {
      terms.openedNs = timeNs;
      terms.hasOpenRequest = request !== undefined;
    }
    terms.ready = ready;
    terms.readyNs = timeNs;
    terms.connection = connection;
    terms.followGrants();
    for (const family of this.#families) family.ready?.({ record, request, ready, terms });
  }

  connection({ connection, carries, event, tapped }: RecordOf<'connection'>): void {
    const { streams } = this.#context;
    if (event === 'closed' || event === 'failed') streams.delete(connection);
    else if (carries === 'stream') streams.set(connection, { isTapped: tapped ?? false });
  }

  forgetConnection(connection: number): void {
    for (const family of this.#families) family.forgetConnection?.(connection);
  }

  studioEvent(record: RecordOf<'studio'>): void {
    for (const family of this.#families) family.studioEvent?.(record);
  }

  /** The findings of gaps are made anew each time, since a file that grows may fill them. */
  reachEnd(endNs: number, gaps: Gap[]): void {
    const { findings, fromNs: startNs } = this.#context.fold;
    const scope = { isProvisional: true } as const;
    findings.remove(scope);
    for (const { fromNs, isCut, detail } of gaps) {
      const finding = { ...FILE_FAULTS[isCut ? 'cut' : 'damaged'], side: 'log', detail } as const;
      findings.add({ timeNs: isCut ? endNs : Math.max(startNs, fromNs) }, finding, scope);
    }
  }
}
