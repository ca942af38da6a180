import { hash } from 'node:crypto';
import { isObject, parseJson, valueAt } from '#shared/base/json.ts';
import { LIMITS, MIB } from '#shared/base/limits.ts';
import type { Integrity } from '#shared/data/file-status.ts';
import { MAX_LISTED_LINES } from '#shared/model/integrity-words.ts';
import { findNonFinite } from '#shared/codecs/json.ts';
import { messageOf } from '#shared/base/problem.ts';
import type { Entry, LogFault, LogFormat } from '#shared/data/records.ts';
import { Redactor } from '../redactor.ts';
import { auditLog } from './audit-log.ts';
import { HashChain } from './hash-chain.ts';
import { LineSplitter } from './line-splitter.ts';
import { LogClock } from './log-clock.ts';
import { studioEntry, type LineEntry, type LogDialect } from './log-dialect.ts';
import { isBinary, notALog } from './not-a-log.ts';
import { wireTrace } from './wire-trace.ts';

const DIALECTS = [auditLog, wireTrace];
const HEAD_BYTES = 4096;
const MAX_LINES_BEFORE_A_RECORD = 20;

function readObject(text: string | undefined): { text: string; record: Record<string, unknown> } {
  if (text === undefined) throw new Error(`it is longer than ${LIMITS.logLineBytes / MIB} MiB`);
  const record = parseJson(text);
  if (!isObject(record)) throw new Error('it is not a JSON object');
  return { text, record };
}

/** V8's message quotes the line, which may hold a credential. */
function explain(error: unknown, text = ''): string {
  if (!(error instanceof SyntaxError)) return messageOf(error);
  const word = findNonFinite(text);
  return word ? `it holds ${word}, which JSON does not have` : 'it is not valid JSON';
}
const isBlank = (bytes: Buffer | undefined) => bytes?.every((byte) => byte <= 0x20) ?? false;

/** What the lines have shown. `cuts` say how the file ends in mid-air. */
export type LogVerdict = Pick<Integrity, 'chain' | 'skippedLines' | 'payloads' | 'notes'> & {
  cuts: string[];
};

/** Turns the bytes of a log into entries, and checks it on the way. A bad line costs only itself. */
export class LogReader {
  format: LogFormat | undefined;
  /** A hash of the first record, which stays the same as the log grows. */
  fingerprint = '';
  readonly #emit: (timeNs: number, entry: Entry) => void;
  readonly #lines = new LineSplitter((bytes, line) => this.#read(bytes, line));
  readonly #chain = new HashChain();
  readonly #clock = new LogClock();
  readonly #redactor = new Redactor();
  readonly #skippedLines: number[] = [];
  readonly #payloads = { checked: 0, mismatchedLines: [] as number[] };
  /** The faults of the lines before the first record wait until the file is known to be a log. */
  readonly #early: (() => void)[] = [];
  #dialect: LogDialect | undefined;
  #head = Buffer.alloc(0);
  #connection = 1;
  #hasSpoken = false;
  #halfLine: number | undefined;

  constructor(emit: (timeNs: number, entry: Entry) => void) {
    this.#emit = emit;
  }

  get line(): number {
    return this.#lines.line;
  }

  get verdict(): LogVerdict {
    const half = this.#halfLine === undefined ? [] : [this.#halfLine];
    const skippedLines = [...new Set([...this.#skippedLines, ...half])];
    return {
      chain: this.#chain.status,
      skippedLines,
      payloads: this.#payloads,
      cuts: half.map((line) => `The file ends in the middle of line ${line}.`),
      notes: this.#chain.notes,
    };
  }

  /** Throws as soon as it is clear that this is no log. */
  push(chunk: Buffer): void {
    if (!this.#dialect && this.#head.length < HEAD_BYTES) {
      this.#head = Buffer.concat([this.#head, chunk.subarray(0, HEAD_BYTES)]);
      if (isBinary(this.#head)) throw notALog(this.#head);
    }
    this.#halfLine = undefined;
    this.#lines.push(chunk);
  }

  /** Notes that the rest of the file cannot be read. */
  markCut(detail: string): void {
    if (this.#dialect) this.#fault(this.line, 'damaged', detail);
  }

  /** There is no more for now. Half a last line is held back, since the rest of it may come. */
  reachEnd(): void {
    const { bytes, line } = this.#lines.rest;
    if (!isBlank(bytes)) {
      try {
        readObject(bytes?.toString());
      } catch {
        this.#halfLine = line;
      }
      if (this.#halfLine === undefined) this.#lines.takeRest();
    }
    if (!this.#dialect) throw notALog(this.#head);
  }

  #read(bytes: Buffer | undefined, line: number): void {
    if (isBlank(bytes)) return;
    const lineText = bytes?.toString();
    let parsed: ReturnType<typeof readObject>;
    let dialect: LogDialect;
    try {
      parsed = readObject(lineText);
      dialect = this.#dialect ?? this.#recognize(parsed.record, parsed.text);
    } catch (error) {
      this.#chain.skip(bytes);
      const reason = explain(error, lineText);
      if (this.#dialect) this.#skip(line, reason);
      else if (this.#early.push(() => this.#skip(line, reason)) > MAX_LINES_BEFORE_A_RECORD)
        throw notALog(this.#head);
      return;
    }

    const { record, text } = parsed;
    const isRecord = dialect.recognize(record) !== undefined || 'prev_hash' in record;
    if (!isRecord) this.#chain.skip(bytes);
    else if (bytes && dialect.isChained) this.#link(bytes, line, record.prev_hash, 'class' in record);
    this.#convert(dialect, record, text, line);
  }

  #link(bytes: Buffer, line: number, claimed: unknown, isHeader: boolean): void {
    if (this.#chain.link(bytes, line, claimed, isHeader)) return;
    const detail =
      line === 1
        ? 'Line 1 has the prev_hash of a line that is not in the file.'
        : `The prev_hash of line ${line} is not the hash of the line before it.`;
    this.#fault(line, 'chain', detail);
  }

  #recognize(record: Record<string, unknown>, text: string): LogDialect {
    const dialect = DIALECTS.map((create) => create()).find((candidate) => candidate.recognize(record));
    const format = dialect?.recognize(record);
    if (!dialect || !format) throw new Error('it is not a record of this log');
    [this.#dialect, this.format, this.fingerprint] = [dialect, format, hash('sha256', text)];
    if (!('class' in record) || this.#early.length > 0)
      this.#add(studioEntry({ event: 'log_header', format }));
    for (const report of this.#early) report();
    return dialect;
  }

  #convert(dialect: LogDialect, record: Record<string, unknown>, text: string, line: number): void {
    let read;
    try {
      read = dialect.read(record, text, this.#clock);
    } catch (error) {
      this.#skip(line, explain(error));
      return;
    }
    const { entry, more = [], method, isPayloadSound } = read;
    // A bundle's header has this token in clear.
    if (entry.kind === 'studio') this.#redactor.protect(valueAt(record, ['body', 'snapshot_token']));
    // Logs do not show connections, and request ids start afresh with each.
    const isHeader = entry.kind === 'studio' && entry.event === 'log_header';
    if ((isHeader || method === 'initialize') && this.#hasSpoken) {
      this.#connection += 1;
      this.#hasSpoken = false;
    }
    this.#hasSpoken ||= entry.kind === 'message';
    for (const each of [entry, ...more]) this.#add(each, line);

    if (isPayloadSound !== undefined) this.#payloads.checked += 1;
    if (isPayloadSound !== false) return;
    if (this.#payloads.mismatchedLines.length < MAX_LISTED_LINES) this.#payloads.mismatchedLines.push(line);
    this.#fault(
      line,
      'payload',
      `The payload in line ${line} does not have the SHA-256 that the line gives.`,
    );
  }

  #skip(line: number, reason: string): void {
    if (this.#skippedLines.length < MAX_LISTED_LINES) this.#skippedLines.push(line);
    this.#fault(line, 'unreadable', `Line ${line} was skipped: ${reason}.`);
  }

  #fault(line: number, fault: LogFault, detail: string): void {
    this.#add(studioEntry({ event: 'log_fault', fault, detail }), line);
  }

  #add(entry: LineEntry, line?: number): void {
    const connection = entry.author === 'approver' ? 0 : this.#connection;
    const whole = entry as Entry;
    whole.connection = connection;
    whole.line = line;
    this.#emit(this.#clock.next(), this.#redactor.redact(whole));
  }
}
