// What each class of file can and cannot show, in the words that the window, the report and `info` share.
import type { ChainStatus, FileStatus, Outcome } from '../api/recordings.ts';
import { formatCount } from '../format.ts';

export const FILE_CLASSES: Record<NonNullable<FileStatus['format']>, { title: string; limits: string }> = {
  mcap: {
    title: 'Studio recording',
    limits:
      'It holds what one client sent and received. It has no snapshot of the world, so it is not a replay bundle.',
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
      'It has no clock, so times are made from the stamps in its messages. Frames that went by a stream are missing.',
  },
};

export function describeChain({ status, line = 0 }: ChainStatus): { title: string; meaning: string } {
  if (status === 'absent')
    return { title: 'No hash chain', meaning: 'Nothing in the file would reveal an edit.' };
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
