// One recording of the library on disk: a folder of segments, with small files that describe it.
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import Type, { type Static } from 'typebox';
import type { LibraryEntry } from '#shared/api/recordings.ts';
import { Outcome } from '#shared/model/outcome-counts.ts';
import { RunLabels } from '#shared/model/run-labels.ts';
import { listSegments } from '../recording/segment-run.ts';
import { birthOf, isAbandoned, isProcessAlive } from '../system/process-identity.ts';
import { versionedFile } from '../system/versioned-file.ts';
import { isPin, newPinName, pinnedFrom } from './pins.ts';

/** A writer renews its summary this often, which shows others that it is alive. */
export const SUMMARY_INTERVAL_MS = 5000;

/** A range that is to be kept, and has not been copied out yet. */
const PendingClip = Type.Object({
  fromNs: Type.Number(),
  toNs: Type.Number(),
  name: Type.String(),
  /** The studio chose it, and it counts against the quota for incidents. */
  isAutomatic: Type.Optional(Type.Boolean()),
});
export type PendingClip = Static<typeof PendingClip>;

const Summary = Type.Object({
  world: Type.Optional(Type.String()),
  holder: Type.Optional(
    Type.Object({ agent: Type.Optional(Type.String()), embodiments: Type.Array(Type.String()) }),
  ),
  runs: Type.Optional(RunLabels),
  /** The wall time of time 0. */
  epochMs: Type.Number(),
  toNs: Type.Number(),
  outcome: Outcome,
  /** The process that is writing it, until that has finished, and when it last said so. */
  writer: Type.Optional(
    Type.Object({
      pid: Type.Integer({ minimum: 1 }),
      seenMs: Type.Number(),
      birth: Type.Optional(Type.String()),
    }),
  ),
  holds: Type.Array(PendingClip),
  /** It records the built-in demo, and is the first to be deleted for room. */
  isDemo: Type.Optional(Type.Boolean()),
  /** It records an approver's connection. */
  isShift: Type.Optional(Type.Boolean()),
  /** It has neither reached a world nor had an approval request. It is not listed, and is deleted when it ends. */
  isEmpty: Type.Optional(Type.Boolean()),
});
export type Summary = Static<typeof Summary>;

const SUMMARY = versionedFile('awp-studio.summary', 1, Summary);
const KEPT = versionedFile('awp-studio.kept', 1, Type.Pick(PendingClip, ['name', 'isAutomatic']));

const OWN_BIRTH = birthOf(process.pid);

/** The segments are the evidence; a description that cannot be read must not hide them. */
function unlessUnreadable<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/**
 * A process id may have been given to another program since. Where the system cannot tell, the summary must be
 * fresh; that is the weaker test, since a sleep or a full disk ages the summary of a writer that is alive.
 */
function hasLiveWriter(summary: Summary | undefined): boolean {
  const writer = summary?.writer;
  if (!writer || !isProcessAlive(writer.pid)) return false;
  const birth = writer.birth && birthOf(writer.pid);
  return birth ? birth === writer.birth : Date.now() - writer.seenMs < 12 * SUMMARY_INTERVAL_MS;
}

/** What a folder held at one moment. */
export interface Survey {
  folder: RecordingFolder;
  summary: Summary | undefined;
  kept: Pick<PendingClip, 'name' | 'isAutomatic'> | undefined;
  isBeingWritten: boolean;
  segments: ReturnType<typeof listSegments>;
  /** The earliest time that a running studio has pinned. */
  pinnedFromNs: number;
  abandonedPins: string[];
}

const isLeftover = ({ isBeingWritten, summary, kept, segments }: Survey) =>
  !isBeingWritten && (summary?.isEmpty ? !kept : summary !== undefined && segments.length === 0);

export const needsSweep = (survey: Survey) => isLeftover(survey) || survey.abandonedPins.length > 0;

/** Nothing for a folder that the library does not list. */
export function entryOf({
  folder,
  summary,
  kept,
  segments,
  isBeingWritten,
}: Survey): LibraryEntry | undefined {
  const [first] = segments;
  if (!first || (summary?.isEmpty && !kept)) return undefined;
  const ending = summary?.writer === undefined ? 'closed' : 'interrupted';
  return {
    id: folder.id,
    path: folder.path,
    world: summary?.world,
    holder: summary?.holder,
    runs: summary?.runs,
    isShift: summary?.isShift,
    epochMs: summary?.epochMs,
    startedMs: summary?.epochMs ? summary.epochMs + first.fromNs / 1e6 : first.writtenMs,
    durationNs: Math.max(0, (summary?.toNs ?? 0) - first.fromNs),
    bytes: segments.reduce((sum, { bytes }) => sum + bytes, 0),
    outcome: summary?.outcome,
    state: isBeingWritten ? 'recording' : ending,
    keptAs: kept?.name,
    isAutomatic: kept?.isAutomatic,
  };
}

export class RecordingFolder {
  readonly path: string;
  readonly #summaryPath: string;
  readonly #keptPath: string;

  constructor(path: string) {
    this.path = path;
    this.#summaryPath = join(path, 'summary.json');
    this.#keptPath = join(path, 'kept.json');
  }

  get id(): string {
    return basename(this.path);
  }

  get segments() {
    return unlessUnreadable(() => listSegments(this.path)) ?? [];
  }

  get summary(): Summary | undefined {
    return unlessUnreadable(() => SUMMARY.readSync(this.#summaryPath));
  }

  /** Whether `kept.json` exists, even if it cannot be read. */
  get isKept(): boolean {
    return existsSync(this.#keptPath);
  }

  /** All that the library needs to know, from one listing of the folder and one reading of its small files. */
  survey(): Survey {
    const { summary } = this;
    const names = unlessUnreadable(() => readdirSync(this.path)) ?? [];
    const pins = names.filter(isPin);
    const abandonedPins = pins.filter(isAbandoned);
    return {
      folder: this,
      summary,
      kept: names.includes(basename(this.#keptPath))
        ? (unlessUnreadable(() => KEPT.readSync(this.#keptPath)) ?? { name: 'Kept' })
        : undefined,
      isBeingWritten: hasLiveWriter(summary),
      segments: unlessUnreadable(() => listSegments(this.path, names)) ?? [],
      pinnedFromNs: Math.min(...pins.filter((name) => !abandonedPins.includes(name)).map(pinnedFrom)),
      abandonedPins,
    };
  }

  /** Shields the recording from `fromNs` on from every studio's budget, until the result is called. */
  pin(fromNs: number): () => void {
    const path = join(this.path, newPinName(fromNs));
    // A library that cannot be written can still be read.
    unlessUnreadable(() => writeFileSync(path, ''));
    return () => unlessUnreadable(() => rmSync(path));
  }

  /** Removes what a studio that died left here: pins, a half-made copy, or an empty recording. */
  sweep(): void {
    const survey = this.survey();
    if (isLeftover(survey)) this.delete();
    else for (const name of survey.abandonedPins) rmSync(join(this.path, name), { force: true });
  }

  describe(): LibraryEntry | undefined {
    return entryOf(this.survey());
  }

  writeSummary(summary: Summary): void {
    const { writer } = summary;
    const signed = writer?.pid === process.pid ? { birth: OWN_BIRTH, ...writer } : writer;
    SUMMARY.writeSync(this.#summaryPath, { ...summary, writer: signed });
  }

  keep({ name, isAutomatic }: Pick<PendingClip, 'name' | 'isAutomatic'>): void {
    KEPT.writeSync(this.#keptPath, { name, isAutomatic });
  }

  unkeep(): void {
    rmSync(this.#keptPath, { force: true });
  }

  delete(): void {
    rmSync(this.path, { recursive: true, force: true });
  }
}
