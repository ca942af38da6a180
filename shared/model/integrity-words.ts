// What each class of file can and cannot show, in the words that the window, the report and `info` share.
import { formatCount } from '../base/format.ts';
import type { ChainStatus, FileStatus } from '../data/file-status.ts';
import type { Outcome } from './outcome-counts.ts';
import type { Sessions } from './sessions.ts';

const FILE_CLASSES: Record<NonNullable<FileStatus['format']>, { title: string; limits: string }> = {
  mcap: {
    title: 'Studio recording',
    limits:
      'It holds what one client sent and received. It has no snapshot of the world, so it is not a replay bundle.',
  },
  foreign_mcap: {
    title: 'MCAP file',
    limits: 'It holds the topics that another program logged, and no AWP: no session, action or finding.',
  },
  audit_record: {
    title: 'Audit record',
    limits:
      'It shows what was commanded and reported. Frames are hashes only, so it has no pictures, and a logged frame may never have been sent.',
  },
  replay_bundle: {
    title: 'Replay bundle',
    limits:
      'It has every payload that the world produced, though not whether each was delivered. Only that world’s own tools can run it again.',
  },
  trace: {
    title: 'Wire trace',
    limits:
      'It has no clock, so times are made from the stamps in its messages. Frames that went by a stream are missing, and nothing marks its end or a removed line.',
  },
};

function describeChain({ status, line = 0 }: ChainStatus): { title: string; meaning: string } {
  if (status === 'absent')
    return { title: 'No hash chain', meaning: 'Nothing in the file would reveal an edit.' };
  if (status === 'broken' && line === 1) {
    return {
      title: 'The start of the log is missing',
      meaning: 'Line 1 continues a hash chain whose earlier lines are not in the file.',
    };
  }
  if (status === 'broken') {
    return {
      title: `Hash chain broken at line ${line}`,
      meaning: `The line before it was changed, lines were added or removed there, or line ${line}’s own prev_hash was changed.`,
    };
  }
  return {
    title: 'Hash chain intact',
    meaning:
      'That does not prove the log genuine. The chain is unsigned: whoever edits a line can hash the later ones again, and a changed last line or a removed end leaves no trace.',
  };
}

type FileKind = Pick<FileStatus, 'format' | 'chain' | 'clipOf'>;

const CLIP_TITLES = {
  audit_record: 'Clip of an audit record',
  replay_bundle: 'Clip of a replay bundle',
  trace: 'Clip of a wire trace',
};
const CLIP_OF_BUNDLE_LIMITS =
  'It has the payloads that the world produced, though not whether each was delivered. It is not a replay bundle, and cannot be run again.';
const CLIP_IS_UNCHAINED = 'The clip has no chain of its own, so nothing in it would reveal an edit.';

/** A clip of a log has that log's limits. */
export function describeClass({ format = 'mcap', clipOf }: Omit<FileKind, 'chain'>) {
  if (!clipOf) return FILE_CLASSES[format];
  const limits =
    clipOf.format === 'replay_bundle' ? CLIP_OF_BUNDLE_LIMITS : FILE_CLASSES[clipOf.format].limits;
  return { title: CLIP_TITLES[clipOf.format], limits };
}

/** The file's chain, or for a clip what its original's was. A clip vouches for nothing, so it is never `intact`. */
export function describeFileChain({ chain, clipOf }: FileKind) {
  if (!clipOf) return { status: chain.status, ...describeChain(chain) };
  const { status = 'unknown', line = 0 } = clipOf.chain ?? {};
  const titles = {
    unknown: 'The original’s hash chain is not known',
    absent: 'The original had no hash chain',
    intact: 'The original’s hash chain was intact',
    broken:
      line === 1
        ? 'The start of the original was missing'
        : `The original’s hash chain was broken at line ${line}`,
  };
  return {
    status: status === 'broken' ? status : ('absent' as const),
    title: titles[status],
    meaning: CLIP_IS_UNCHAINED,
  };
}

export const listLines = (lines: number[]) => `${lines.length === 1 ? 'line' : 'lines'} ${lines.join(', ')}`;

/** A file's status names only so many of its faulty lines. */
export const MAX_LISTED_LINES = 1000;

const listFaultyLines = (lines: number[]) =>
  listLines(lines) + (lines.length >= MAX_LISTED_LINES ? ', and maybe more' : '');

export const describeSkipped = (lines: number[]) =>
  lines.length > 0 ? [`Could not be read: ${listFaultyLines(lines)}.`] : [];

export const describeMismatches = (lines: number[]) =>
  lines.length > 0 ? [`The payload does not match its hash in ${listFaultyLines(lines)}.`] : [];

const NAMED_SESSIONS = 20;

export function nameSessions(sessions: Sessions, rows: number[]): string {
  const names = rows.slice(0, NAMED_SESSIONS).map((row) => {
    const { id, agent } = sessions.get(row)?.facts ?? {};
    return agent ? `${id} (${agent})` : id;
  });
  return names.join(', ') + (rows.length > names.length ? `, and ${rows.length - names.length} more` : '');
}

/** A sentence, if some of the sessions run at the same time. */
export function describeOverlap(sessions: Sessions): string[] {
  const mixed = sessions.overlapping();
  if (mixed.length === 0) return [];
  return [
    `${mixed.length} sessions run at the same time: ${nameSessions(sessions, mixed)}. To see one alone, choose or export that session.`,
  ];
}

export function describeOutcome({ actions, failed, eStops, takeovers, decisions = 0 }: Outcome): string {
  const parts = [
    actions > 0 && formatCount(actions, 'action'),
    failed > 0 && `${failed} failed`,
    eStops > 0 && formatCount(eStops, 'e-stop'),
    takeovers > 0 && formatCount(takeovers, 'takeover'),
    decisions > 0 && formatCount(decisions, 'decision'),
  ];
  return parts.filter(Boolean).join(', ') || 'no actions';
}

export const STANDINGS = {
  declared: { title: 'declared basis', meaning: 'The action cites this frame’s stamp.' },
  delivered: {
    title: 'delivered',
    meaning: 'The newest frame that had reached the agent. The action does not cite it.',
  },
  produced: {
    title: 'only produced',
    meaning: 'The world made this frame. The source does not show that it reached the agent.',
  },
};
