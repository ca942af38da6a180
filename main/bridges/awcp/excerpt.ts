// The archive that a reviewer is sent.
import { hash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { ZipFile } from 'yazl';
import type { ExcerptChoices, ExcerptListing } from '#shared/api/review.ts';
import { findChannel } from '#shared/awp/manifest.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { toSeconds } from '#shared/awp/units.ts';
import { LIMITS, MIB } from '#shared/base/limits.ts';
import { declined } from '#shared/base/problem.ts';
import { hasKind, isPicture, valuesAsJson } from '#shared/codecs/registry.ts';
import type { RecordOf } from '#shared/data/records.ts';
import { textOf } from '#shared/reasoning/content.ts';
import {
  clampRange,
  ExportRun,
  HASH_ONLY,
  PAST_A_LOSS,
  type ExportSubject,
} from '../../analysis/exports/export-run.ts';
import { reasoningIn, takesReasoning } from '../../analysis/exports/reasoning.ts';
import { omittedStills, stillOf } from '../../analysis/exports/stills.ts';
import { findSession, refuseOverlap, withSession } from '../../analysis/queries/one-session.ts';
import { requireReadable } from '../../recording/disk-file.ts';
import { JSON_SAMPLE, PICTURE_SAMPLE, sampleFrames } from './excerpt-frames.ts';
import { EXCERPT_FOLDER, GUIDE, INSTRUCTIONS, REVIEW_FOLDER } from './excerpt-guide.ts';
import { lineWith, messageLines, summaryOf } from './excerpt-records.ts';

/** A world names its stream endpoints, and JSON may escape their slashes. */
const ADDRESS = /\bwss?:(\\?\/){2}([^\s"\\]|\\\/)+/g;
/** ZIP dates are local, and would give away the time zone. */
const NO_DATE = { mtime: new Date(1980, 0, 1), forceDosTimestamp: true };

export interface Excerpt {
  listing: ExcerptListing;
  files: Map<string, Uint8Array>;
  archive: Uint8Array;
}

/** The files so far. Adding to them throws once they are past the limit. */
class Draft {
  readonly #pieces = new Map<string, Uint8Array[]>();
  #bytes = 0;

  /** The pictures come last, so that no long list of them hides another file. */
  get files(): Map<string, Buffer> {
    const isPicture = (name: string) => Number(name.startsWith('pictures/'));
    return new Map(
      [...this.#pieces]
        .sort(([a], [b]) => isPicture(a) - isPicture(b))
        .map(([name, pieces]) => [`${EXCERPT_FOLDER}/${name}`, Buffer.concat(pieces)]),
    );
  }

  append(name: string, content: string | Uint8Array): void {
    const piece = Buffer.from(
      typeof content === 'string' ? content.replace(ADDRESS, '[redacted:address]') : content,
    );
    if ((this.#bytes += piece.length) > LIMITS.excerptBytes)
      throw declined(`The excerpt would be larger than ${LIMITS.excerptBytes / MIB} MiB`, {
        advice: 'Choose a shorter range, or leave out the pictures.',
      });
    if (!this.#pieces.get(name)?.push(piece)) this.#pieces.set(name, [piece]);
  }
}

function addFrame(
  run: ExportRun,
  draft: Draft,
  channel: Channel,
  { timeNs, frame, sha256 }: RecordOf<'frame'>,
): void {
  const payload = sha256 === undefined ? frame.payload : run.source.borrow(sha256);
  const fields = { time_s: toSeconds(timeNs), channel: channel.id, seq: frame.seq };
  const add = (key: string, json: string) => draft.append('observations.jsonl', lineWith(fields, key, json));
  if (!payload) {
    run.omit(HASH_ONLY);
  } else if (hasKind(channel, 'values')) {
    const text = valuesAsJson(channel, payload);
    if (text === undefined) run.omit('frames that are not valid JSON');
    else add('payload', text);
  } else {
    let still;
    try {
      still = stillOf(run.source, channel, timeNs, payload);
    } catch (error) {
      run.omit(omittedStills(error));
      return;
    }
    // A reviewer must not take an older picture for this frame's.
    if (still.heldNs !== undefined) {
      run.omit(PAST_A_LOSS);
      return;
    }
    // A channel's id is the world's text, and no file is named after it.
    const name = `pictures/${toSeconds(timeNs).toFixed(9)}.${still.format === 'png' ? 'png' : 'jpg'}`;
    draft.append(name, still.bytes);
    add('picture', JSON.stringify(name));
  }
}

async function addFrames(run: ExportRun, draft: Draft, { hasObservations, hasPictures }: ExcerptChoices) {
  for (const each of run.source.store.channels) {
    const channel = run.manifest && findChannel(run.manifest, each.channel);
    if (!channel) continue;
    const sample = hasKind(channel, 'values')
      ? hasObservations && JSON_SAMPLE
      : hasPictures && isPicture(channel) && PICTURE_SAMPLE;
    for (const record of sample ? sampleFrames(run, each, sample) : []) {
      addFrame(run, draft, channel, record);
      await run.reach(record.timeNs);
    }
  }
}

function addReasoning(run: ExportRun, draft: Draft): void {
  for (const { thought, content, actions } of reasoningIn(run)) {
    if (!takesReasoning(run)) return;
    const { kind, name, startNs, endNs } = thought;
    const times = { time_s: toSeconds(startNs), duration_s: toSeconds(endNs - startNs) };
    // A conversation repeats its earlier turns in each call.
    const said = {
      input: textOf(content.input.slice(-1)),
      output: textOf(content.output),
      error: content.error,
    };
    const line = { ...times, kind, name, action_ids: actions.ids, inferred: actions.isInferred, ...said };
    draft.append('reasoning.jsonl', `${JSON.stringify(line)}\n`);
  }
}

function zipped(files: Map<string, Buffer>): Promise<Buffer> {
  const zip = new ZipFile();
  for (const [name, bytes] of files) zip.addBuffer(bytes, name, { ...NO_DATE, compressionLevel: 9 });
  zip.addEmptyDirectory(REVIEW_FOLDER, NO_DATE);
  zip.end();
  return buffer(zip.outputStream);
}

async function excerptOf(
  subject: ExportSubject,
  choices: ExcerptChoices,
  signal: AbortSignal,
): Promise<Excerpt> {
  const range = clampRange(subject, choices.range);
  const advice = { advice: 'Choose one session.', commandAdvice: 'Name one with --session ID.' };
  refuseOverlap(subject.source, 'An excerpt holds one session at a time', advice, range);
  const run = new ExportRun(subject, {
    range,
    reasoning: choices.hasReasoning ?? false,
    signal,
    onProgress: () => undefined,
  });
  const draft = new Draft();
  draft.append('README.md', GUIDE);
  draft.append('summary.json', `${JSON.stringify(summaryOf(run), null, 1)}\n`);
  for await (const line of messageLines(run)) draft.append('messages.jsonl', line);
  addReasoning(run, draft);
  await addFrames(run, draft, choices);

  const { files } = draft;
  const archive = await zipped(files);
  const listing = {
    range,
    files: [...files].map(([name, { length }]) => ({ name, bytes: length })),
    archiveBytes: archive.length,
    checksum: hash('sha256', archive),
    instructions: INSTRUCTIONS,
    notes: [...run.losses, ...run.notes],
  };
  return { listing, files, archive };
}

/** Records are redacted before they are stored, so nothing here has held a credential. */
export async function makeExcerpt(
  subject: ExportSubject,
  choices: ExcerptChoices,
  signal: AbortSignal,
): Promise<Excerpt> {
  await requireReadable(subject.source);
  const session = choices.session === undefined ? undefined : findSession(subject.source, choices.session);
  return withSession(subject.source, session, signal, (source) =>
    excerptOf({ ...subject, source }, choices, signal),
  );
}
