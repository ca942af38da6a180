import type { Static, TObject } from 'typebox';
import type { TimeRange } from '../data/time-range.ts';
import type { EpisodeEnding } from '../data/drive-events.ts';
import type { Lanes } from './timeline.ts';
import type { RecordOf } from '../data/records.ts';
import type { Encoding, History } from '../tables/history.ts';
import { readJson, type Pages } from '../tables/pages.ts';
import type { Tables } from '../tables/tables.ts';
import * as Stored from './stored.ts';

export interface Episode {
  number: number;
  fromNs: number;
  /** Infinity until it is ended. */
  toNs: number;
  ending?: EpisodeEnding;
}

/** JSON has no Infinity, so a span that has not ended is stored without its end. */
const asSpan = <Schema extends TObject>(
  pages: Pages,
  schema: Schema,
): Encoding<Static<Schema> & TimeRange> => ({
  write: (span) =>
    pages.write(
      JSON.stringify({ ...span, fromNs: undefined, toNs: span.toNs < Infinity ? span.toNs : undefined }),
    ),
  read: (ref, fromNs) => ({ toNs: Infinity, ...readJson(pages, schema, ref), fromNs }),
});

/** Only the newest span can still change. */
function beginSpan<Span extends TimeRange>(spans: History<Span>, span: Span): void {
  spans.release(spans.begin(span.fromNs, span) - 1);
}

/** What people did: their decisions, when they drove, and the episodes that they demonstrated. */
export class OperatorLog {
  readonly decisions: History<Lanes['decisions'][number]>;
  readonly drives: History<Lanes['drives'][number]>;
  readonly episodes: History<Episode>;

  constructor(tables: Tables) {
    this.decisions = tables.jsonHistory('decisions', Stored.Decision);
    this.drives = tables.history('drives', asSpan(tables.pages, Stored.Drive));
    this.episodes = tables.history('episodes', asSpan(tables.pages, Stored.Episode));
  }

  apply(record: RecordOf<'studio'>): void {
    const { timeNs } = record;
    const [drive, episode] = [this.drives.at(), this.episodes.at()];
    if (record.event === 'approval_decision') {
      const { decision, type, operator, note, result } = record;
      this.decisions.append(timeNs, { timeNs, decision, type, operator, note, result });
    } else if (record.event === 'armed') {
      beginSpan(this.drives, { fromNs: timeNs, toNs: Infinity, embodiment: record.embodiment });
    } else if (record.event === 'disarmed' && drive?.toNs === Infinity) {
      [drive.toNs, drive.cause] = [timeNs, record.cause];
    } else if (record.event === 'episode') {
      const { mark, episode: number } = record;
      if (mark === 'start') beginSpan(this.episodes, { number, fromNs: timeNs, toNs: Infinity });
      else if (episode?.number === number && episode.toNs === Infinity)
        [episode.toNs, episode.ending] = [timeNs, mark];
      else if (mark === 'discard') this.#discardSaved(number);
    }
  }

  /** To redo an episode is to discard it after it was saved. It keeps its end. */
  #discardSaved(number: number): void {
    const newestRow = this.episodes.length - 1;
    // Episodes are numbered in turn, and a segment may lack the first of them.
    const row = newestRow - ((this.episodes.at()?.number ?? NaN) - number);
    if (this.episodes.get(row)?.number !== number) return;
    const episode = this.episodes.hold(row);
    if (episode) episode.ending = 'discard';
    if (row < newestRow) this.episodes.release(row);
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
