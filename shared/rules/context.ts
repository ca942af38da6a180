import { checkManifest } from '../awp/manifest-check.ts';
import type { ActionSubmit } from '../awp/schemas/action.ts';
import type { Profile } from '../awp/tables/profiles.ts';
import type { Exchanges } from '../model/exchanges.ts';
import type { LogFormat } from '../data/records.ts';
import type { Finding, RecordPlace, Scope } from '../model/finding.ts';
import type { Findings } from '../model/findings.ts';
import type { Rule } from './rule.ts';
import type { SessionTerms } from './session-terms.ts';

/** What rules use of a fold. */
export interface FoldFacts {
  readonly findings: Findings;
  readonly exchanges: Exchanges;
  readonly fromNs: number;
  readonly log: { format: LogFormat; origin?: LogFormat } | undefined;
  readonly checksEveryPayload: boolean;
  readonly profiles: readonly Profile[];
  scopeOf(connection: number): Scope;
  submitAt(timeNs: number): ActionSubmit | undefined;
}

/** What a source can show. A rule asks before it draws on the absence of a record, or on time. */
export class RuleContext {
  readonly fold: FoldFacts;
  /** When the studio last ceased to interfere; infinite while it does. */
  calmFromNs = -Infinity;
  /** The open stream connections. */
  readonly streams = new Map<number, { isTapped: boolean }>();
  /** The connection of the record that is being checked. */
  connection = 0;
  #messagesFromNs: number;
  #framesFromNs: number;
  #manifest: { text: string; verdict: ReturnType<typeof checkManifest> } | undefined;

  constructor(fold: FoldFacts) {
    this.fold = fold;
    this.#messagesFromNs = this.#framesFromNs = fold.fromNs;
  }

  /** Whether it was first written by the world, as it produced things, and not as they crossed the wire. */
  get isAuditLog(): boolean {
    const { log } = this.fold;
    return log !== undefined && (log.origin ?? log.format) !== 'trace';
  }

  report(place: RecordPlace, side: Finding['side'], rule: Rule, detail: string): void {
    const { fold } = this;
    if (place.timeNs >= fold.fromNs)
      fold.findings.add(
        place,
        { ...rule, side, detail },
        side === 'log' ? {} : fold.scopeOf(this.connection),
      );
  }

  /** Notes that a message is missing or unusable here, so that one fault does not show as many. */
  missMessage({ timeNs }: RecordPlace): void {
    this.#messagesFromNs = Math.max(this.#messagesFromNs, timeNs);
  }

  missFrame({ timeNs }: RecordPlace): void {
    this.#framesFromNs = Math.max(this.#framesFromNs, timeNs);
  }

  missRecords(place: RecordPlace): void {
    this.missMessage(place);
    this.missFrame(place);
  }

  isCalmSince(timeNs: number): boolean {
    return timeNs >= this.calmFromNs;
  }

  hasMessagesSince(timeNs: number): boolean {
    return timeNs >= this.#messagesFromNs;
  }

  hasFramesSince(timeNs: number): boolean {
    return timeNs >= this.#framesFromNs && this.isCalmSince(timeNs);
  }

  /** Whether `timeNs` measures real time. A trace has no clock, and a lockstep log's is simulated. */
  hasClock(terms: SessionTerms | undefined): boolean {
    const { log } = this.fold;
    return !log || (log.format !== 'trace' && terms?.mode === 'streaming');
  }

  /** Judges a manifest, which is then the one that new sessions are held to. A repeat is not compiled again. */
  judgeManifest(manifest: unknown): ReturnType<typeof checkManifest> {
    const text = JSON.stringify(manifest);
    if (this.#manifest?.text !== text) this.#manifest = { text, verdict: checkManifest(manifest) };
    return this.#manifest.verdict;
  }

  /** The newest manifest, if it is valid. */
  get world() {
    const verdict = this.#manifest?.verdict;
    return verdict && 'manifest' in verdict ? verdict : undefined;
  }
}
