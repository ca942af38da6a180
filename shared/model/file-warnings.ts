import { formatCount } from '../base/format.ts';
import type { FileStatus } from '../data/file-status.ts';
import { describeFileChain, MAX_LISTED_LINES } from './integrity-words.ts';

const SHOWN_LOSSES = 2;

/** Why such a file has notes. A log has one if it joins several. */
const NOTE_TITLES: Record<string, string> = {
  mcap: 'This file’s tables were rebuilt.',
  foreign_mcap: 'Not every topic can be decoded.',
};

export interface FileWarning {
  kind: 'chain' | 'payload' | 'loss' | 'note';
  title: string;
  text?: string;
}

function lossWarning({ skippedLines, losses, isDamaged, phase }: FileStatus): FileWarning[] {
  const [skipped] = skippedLines;
  // A log that is still being written has no end yet.
  if ((skipped === undefined && losses.length === 0) || (phase === 'following' && !isDamaged)) return [];
  if (!isDamaged) return [{ kind: 'loss', title: 'This file ends early.', text: losses.join(' ') }];
  const { length } = skippedLines;
  const lines = `${length < MAX_LISTED_LINES ? '' : 'At least '}${formatCount(length, 'line')} could not be read, from line ${skipped ?? 0}.`;
  const all = [...(length > 0 ? [lines] : []), ...losses];
  const more = all.length > SHOWN_LOSSES ? [`The details list ${all.length - SHOWN_LOSSES} more.`] : [];
  const text = [...all.slice(0, SHOWN_LOSSES), ...more, 'The rest is shown.'].join(' ');
  return [{ kind: 'loss', title: 'Records are missing from this file.', text }];
}

/** What must be known before anything in a file is believed, in the words of the window's banners. */
export function fileWarnings(file: FileStatus): FileWarning[] {
  const chain = describeFileChain(file);
  const [mismatch] = file.payloads.mismatchedLines;
  const all: (FileWarning | false)[] = [
    chain.status === 'broken' && { kind: 'chain', title: `${chain.title}.`, text: chain.meaning },
    mismatch !== undefined && {
      kind: 'payload',
      title: `The payload in line ${mismatch} does not match its hash.`,
    },
    ...lossWarning(file),
    file.notes.length > 0 && {
      kind: 'note',
      title: NOTE_TITLES[file.format ?? 'mcap'] ?? 'This file holds more than one run.',
      text: file.notes.join(' '),
    },
  ];
  return all.filter((warning) => warning !== false);
}
