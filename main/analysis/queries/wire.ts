import type { QueryArgs, QueryResult, WireRecordRow, WireRow, WireShow } from '#shared/api/queries.ts';
import { isJsonText } from '#shared/codecs/registry.ts';
import type { Table } from '#shared/tables/table.ts';
import { channelOfTopic, CONTROL_TOPIC, HEARTBEAT_TOPIC, isWireTopic } from '#shared/model/topics.ts';
import { mergeByTime } from '#shared/data/merge.ts';
import { decodeRecord, type RawRecord } from '../../recording/entry-codec.ts';
import { mergeTracks } from '../../recording/store.ts';
import type { Track } from '../../recording/track.ts';
import type { Source } from '../../recording/source.ts';
import { startTimeSlice } from '../../system/time-slice.ts';
import { describeRecord } from './wire-row.ts';
import { WireSearch } from './wire-search.ts';

type Kind = 'control' | 'heartbeats' | 'frames';

const SHOWN: Record<WireShow, { kinds: Kind[]; accepts?: (row: WireRecordRow) => boolean }> = {
  all: { kinds: ['control', 'heartbeats', 'frames'] },
  control: { kinds: ['control'] },
  actions: { kinds: ['control'], accepts: ({ title }) => title.startsWith('action.') },
  errors: { kinds: ['control'], accepts: ({ isFault }) => isFault },
  frames: { kinds: ['frames'] },
  heartbeats: { kinds: ['heartbeats'] },
};

const kindOf = ({ topic }: Track): Kind =>
  topic === CONTROL_TOPIC ? 'control' : topic === HEARTBEAT_TOPIC ? 'heartbeats' : 'frames';
const countUpTo = (tracks: Track[], timeNs: number) =>
  tracks.reduce((sum, track) => sum + track.countUpTo(timeNs), 0);

interface Mark {
  timeNs: number;
  isListed: boolean;
}

/** The folded records between two listed ones, and the row that stands for them. */
interface Run {
  afterNs: number;
  untilNs: number;
  row: number;
  count: number;
}

/**
 * The Wire list under one filter. Records that pass it are listed, a row each; between them, routine traffic
 * is folded into runs that are only counted. So the list costs memory per listed record, not per frame.
 */
export class WireList {
  readonly #data: Source;
  readonly #shown: (typeof SHOWN)[WireShow];
  readonly #search: string;
  /** `row` is the record's row with every run folded; `folded` counts the folded records before it. */
  readonly #listed: Table<'timeNs' | 'row' | 'folded'>;
  readonly #finder: WireSearch;
  #scannedNs = -1;
  /** The reading that is under way. */
  #pass: { marks: Generator<Mark>; toNs: number } | undefined;

  constructor(data: Source, show: WireShow, search: string) {
    this.#data = data;
    this.#listed = data.cacheTables().table('listed', 'timeNs', 'row', 'folded');
    this.#shown = SHOWN[show];
    this.#search = search.toLowerCase();
    this.#finder = new WireSearch(this.#search);
    // A row before the first spares every look-up a special case.
    this.#listed.append({ timeNs: -1, row: -1, folded: countUpTo(this.#tracks().folded, -1) });
  }

  query({ expanded, start: askedStart, count }: QueryArgs<'wire'>, atNs: number): QueryResult<'wire'> {
    const { listed, folded } = this.#tracks();
    const isComplete = this.#scan(listed, folded);
    const endNs = isComplete ? atNs : Math.min(atNs, this.#scannedNs);
    const last = this.#listed.countUpTo('timeNs', endNs) - 1;
    const runAfter = (index: number): Run => {
      const untilNs = index < last ? this.#listed.get(index + 1, 'timeNs') : endNs;
      const total = index < last ? this.#listed.get(index + 1, 'folded') : countUpTo(folded, endNs);
      const { timeNs: afterNs = -1, row = -1, folded: before = 0 } = this.#listed.row(index) ?? {};
      return { afterNs, untilNs, row: row + 1, count: total - before };
    };

    // With nothing listed between them, frames or heartbeats are one run, which may as well be open.
    const opened = (listed.length === 0 ? [-1] : expanded.toSorted((a, b) => a - b))
      .map((afterNs) => ({
        afterNs,
        run: runAfter(this.#listed.countUpTo('timeNs', Math.min(afterNs, endNs)) - 1),
      }))
      .flatMap(({ afterNs, run }) => (run.afterNs === afterNs ? [run] : []));
    const tail = runAfter(last);
    const total = tail.row + Math.sign(tail.count) + opened.reduce((sum, run) => sum + run.count, 0);
    const start = Math.max(0, Math.min(askedStart === 'end' ? Infinity : askedStart, total - count));

    const rows: WireRow[] = [];
    const wanted = Math.min(count, total - start);
    for (let attempt = 0; attempt < wanted && rows.length < wanted; attempt++) {
      const place = locate(start + rows.length, opened);
      if (place.run) {
        rows.push(...this.#rowsIn(place.run, folded, place.row, wanted - rows.length, atNs));
        continue;
      }
      const index = this.#listed.countUpTo('row', place.row) - 1;
      const found =
        this.#listed.get(index, 'row') === place.row &&
        this.#data.store.find(this.#listed.get(index, 'timeNs'));
      if (found) rows.push(describeRecord(this.#data, found.topic, found.record, atNs));
      else rows.push(runRow(runAfter(index), folded, opened));
    }
    return { total, start, rows, isComplete };
  }

  /** A search reads all text, JSON payloads too; binary frames match by their channel's name alone. */
  #tracks(): { listed: Track[]; folded: Track[] } {
    const { store, fold } = this.#data;
    const listed: Track[] = [];
    const folded: Track[] = [];
    for (const track of store.tracks.filter(
      (each) => isWireTopic(each.topic) && this.#shown.kinds.includes(kindOf(each)),
    )) {
      const channel = channelOfTopic(track.topic);
      const isText = channel === undefined || isJsonText(fold.channelAt(channel));
      const isNamed = this.#search === '' || channel?.toLowerCase().includes(this.#search);
      if (kindOf(track) !== 'control' && isNamed) folded.push(track);
      else if (isText) listed.push(track);
    }
    return { listed, folded };
  }

  #scan(listed: Track[], folded: Track[]): boolean {
    const hasTime = startTimeSlice();
    const { endNs } = this.#data;
    while (this.#scannedNs < endNs) {
      const { marks, toNs } = this.#pass ?? {
        marks: mergeByTime(listed.map((track) => this.#marksOf(track, this.#scannedNs, endNs))),
        toNs: endNs,
      };
      // If the reading throws, the next query begins it again.
      this.#pass = undefined;
      for (let next; !(next = marks.next()).done;) {
        const { timeNs, isListed } = next.value;
        if (isListed) this.#list(timeNs, folded);
        this.#scannedNs = timeNs;
        if (hasTime()) continue;
        this.#pass = { marks, toNs };
        return false;
      }
      this.#scannedNs = toNs;
    }
    return true;
  }

  /** The records that pass the filter, and the end of each stretch, so that a track with none can be paused too. */
  *#marksOf(track: Track, afterNs: number, toNs: number): Generator<Mark> {
    const to = track.countUpTo(toNs);
    for (let from = Math.max(track.firstIndex, track.countUpTo(afterNs)); from < to;) {
      const { records, end } = this.#finder.candidates(track, from, to);
      const marks: Mark[] = [];
      for (const raw of records) if (this.#accepts(raw)) marks.push({ timeNs: raw.timeNs, isListed: true });
      const lastNs = track.timeAt(end - 1) ?? afterNs;
      yield* marks;
      yield { timeNs: lastNs, isListed: false };
      from = end;
    }
  }

  #list(timeNs: number, folded: Track[]): void {
    const previous = this.#listed.length - 1;
    const total = countUpTo(folded, timeNs);
    const rows = total > this.#listed.get(previous, 'folded') ? 2 : 1;
    this.#listed.append({ timeNs, row: this.#listed.get(previous, 'row') + rows, folded: total });
  }

  #accepts(raw: RawRecord): boolean {
    const { accepts } = this.#shown;
    if (!accepts && this.#search === '') return true;
    const matches = (text: string) => text.toLowerCase().includes(this.#search);
    const record = decodeRecord(raw);
    if (record.kind === 'frame') return matches(new TextDecoder().decode(record.frame.payload));
    const row = describeRecord(this.#data, raw.topic, record, Infinity);
    const text = record.kind === 'message' ? record.text : row.summary;
    return (accepts?.(row) ?? true) && matches(`${row.title} ${row.actionId ?? ''} ${text}`);
  }

  #rowsIn(run: Run, folded: Track[], skip: number, limit: number, atNs: number): WireRow[] {
    const before = countUpTo(folded, run.afterNs) + skip;
    let [afterNs, untilNs] = [run.afterNs, run.untilNs];
    // The last time by which no more than `before` have arrived.
    while (untilNs - afterNs > 1) {
      const middleNs = Math.floor((afterNs + untilNs) / 2);
      if (countUpTo(folded, middleNs) <= before) afterNs = middleNs;
      else untilNs = middleNs;
    }
    const rows: WireRow[] = [];
    for (const { topic, record } of mergeTracks(folded, afterNs, run.untilNs)) {
      if (rows.length === Math.min(limit, run.count - skip)) break;
      rows.push({ ...describeRecord(this.#data, topic, record, atNs), inRun: true });
    }
    return rows;
  }
}

/** Where a row of the list is: within an opened run, or among the rows that there are with all runs folded. */
function locate(position: number, opened: Run[]): { row: number; run?: Run } {
  let row = position;
  for (const run of opened) {
    if (row <= run.row) break;
    if (row <= run.row + run.count) return { run, row: row - run.row - 1 };
    row -= run.count;
  }
  return { row };
}

function runRow({ afterNs, untilNs, count }: Run, folded: Track[], opened: Run[]): WireRow {
  const beats = folded.filter((track) => kindOf(track) === 'heartbeats');
  const heartbeats = countUpTo(beats, untilNs) - countUpTo(beats, afterNs);
  return {
    kind: 'run',
    afterNs,
    frames: count - heartbeats,
    heartbeats,
    isExpanded: opened.some((run) => run.afterNs === afterNs),
  };
}
