import type { FileStatus } from '../api/recordings.ts';
import { formatCount } from '../format.ts';
import { describeFileChain, MAX_LISTED_LINES } from './integrity-words.ts';

export interface FileWarning {
  kind: 'chain' | 'payload' | 'loss' | 'runs';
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
  const [first, ...others] = [...(length > 0 ? [lines] : []), ...losses];
  const more = others.length > 0 ? ` That is one of ${others.length + 1} losses.` : '';
  return [
    {
      kind: 'loss',
      title: 'Records are missing from this file.',
      text: `${first ?? ''}${more} The rest is shown.`,
    },
  ];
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
      kind: 'runs',
      title: 'This file holds more than one run.',
      text: file.notes.join(' '),
    },
  ];
  return all.filter((warning) => warning !== false);
}
