import type { EpisodeEnding } from '../data/drive-events.ts';
import type { Lanes } from './timeline.ts';
import type { RecordOf } from '../data/records.ts';
import { History } from './history.ts';

export interface Episode {
  number: number;
  fromNs: number;
  /** Infinity until it is ended. */
  toNs: number;
  ending?: EpisodeEnding;
}

/** What people did: their decisions, when they drove, and the episodes that they demonstrated. */
export class OperatorLog {
  readonly decisions = new History<Lanes['decisions'][number]>();
  readonly drives = new History<{ fromNs: number; toNs: number; embodiment: string; cause?: string }>();
  readonly episodes = new History<Episode>();

  apply(record: RecordOf<'studio'>): void {
    const { timeNs } = record;
    const [drive, episode] = [this.drives.at(), this.episodes.at()];
    if (record.event === 'approval_decision') {
      const { decision, type, operator, note, result } = record;
      this.decisions.append(timeNs, { timeNs, decision, type, operator, note, result });
    } else if (record.event === 'armed') {
      this.drives.append(timeNs, { fromNs: timeNs, toNs: Infinity, embodiment: record.embodiment });
    } else if (record.event === 'disarmed' && drive?.toNs === Infinity) {
      [drive.toNs, drive.cause] = [timeNs, record.cause];
    } else if (record.event === 'episode') {
      const { mark, episode: number } = record;
      if (mark === 'start') this.episodes.append(timeNs, { number, fromNs: timeNs, toNs: Infinity });
      else if (episode?.number === number) [episode.toNs, episode.ending] = [timeNs, mark];
    }
  }

  isDrivenAt(timeNs: number): boolean {
    return (this.drives.at(timeNs)?.toNs ?? -1) >= timeNs;
  }

  /** The episode that a time lies in, if that was saved. */
  savedEpisodeAt(timeNs: number): Episode | undefined {
    const episode = this.episodes.at(timeNs);
    const isSaved = episode?.ending === 'success' || episode?.ending === 'failure';
    return isSaved && episode.toNs >= timeNs ? episode : undefined;
  }

  /** The times of the records that began what is under way at `timeNs`. */
  evidenceAt(timeNs: number): number[] {
    return [this.drives.at(timeNs), this.episodes.at(timeNs)].flatMap((span) =>
      span && span.toNs > timeNs ? [span.fromNs] : [],
    );
  }
}
