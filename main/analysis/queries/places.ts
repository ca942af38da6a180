import type { QueryResult } from '#shared/api/queries.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { Place } from '#shared/model/timeline.ts';
import { reasonInFull } from '#shared/model/action-view.ts';
import { refOf } from '#shared/model/outcome.ts';
import { countAtMost } from '#shared/tables/table.ts';
import type { Source } from '../../recording/source.ts';
import { startTimeSlice } from '../../system/time-slice.ts';
import { tickPlace } from './steps.ts';

/** What does not match is `undefined`, which lets a long search pause. */
type Candidates = Iterator<Place | undefined> & Iterable<Place | undefined>;

function linePlaces({ store }: Source, line: number): Place[] {
  return store.tracks.flatMap((track) => {
    const record = track.at(countAtMost(track.length, (index) => track.at(index)?.line ?? 0, line - 1));
    return record?.line === line ? [{ timeNs: record.timeNs, label: `line ${line}` }] : [];
  });
}

/** A reset takes the tick back, so one tick can have several places. */
function* tickPlaces(source: Source, tick: number, atNs: number): Candidates {
  for (const session of source.fold.sessions.during({ fromNs: 0, toNs: atNs }))
    for (let row = 0; row < session.ticks.length; row++)
      yield session.ticks.get(row, 'tick') === tick ? tickPlace(source, session, row) : undefined;
}

/** So that `e-stop` finds `e_stop` and `ESTOP`. A minus sign stays. */
const plain = (text: string) => text.toLowerCase().replace(/_|(?<=[a-z])-/g, '');

function textPlaces({ fold, fromNs }: Source, text: string, atNs: number): Candidates[] {
  const words = plain(text).split(/\s+/);
  const matches = (...parts: unknown[]) => {
    const all = plain(JSON.stringify(parts));
    return words.every((word) => all.includes(word));
  };
  function* actions(): Candidates {
    for (const action of fold.actions.viewsDuring(fromNs, atNs, atNs)) {
      const [{ submit, latest, submittedNs }, reason] = [action, reasonInFull(action)];
      const label = [submit.type, latest.state, reason].filter(Boolean).join(' · ');
      const timeNs = Math.max(fromNs, submittedNs);
      yield matches(submit, latest.state, reason) ? { timeNs, label, action: refOf(action) } : undefined;
    }
  }
  function* events(): Candidates {
    for (const { timeNs, event, detail } of fold.events.all.between(fromNs - 1, atNs))
      yield matches(event, detail) ? { timeNs, label: event } : undefined;
  }
  function* findings(): Candidates {
    for (const { id, fromNs: timeNs } of fold.findings.spansDuring({ fromNs, toNs: atNs })) {
      const { rule, title, detail } = fold.findings.groupAt(id, atNs) ?? {};
      yield matches(rule, title, detail) ? { timeNs, label: `${rule} · ${title}` } : undefined;
    }
  }
  return [actions(), events(), findings()];
}

function candidatesOf(source: Source, text: string, atNs: number): Candidates[] {
  const [, unit, number] = /^(line|tick)\s*(\d+)$/i.exec(text.trim()) ?? [];
  if (!unit) return textPlaces(source, text, atNs);
  return [
    unit.toLowerCase() === 'line'
      ? linePlaces(source, Number(number)).values()
      : tickPlaces(source, Number(number), atNs),
  ];
}

/** Finds `line 12`, `tick 40`, or the actions, events and findings that hold every word, a slice of time at a call. */
export class PlaceSearch {
  readonly #text: string;
  readonly #limit: number;
  readonly #range: TimeRange;
  /** Each kind of place that is still being searched, with how many it has given. */
  readonly #left: { candidates: Candidates; count: number }[];
  readonly #found: Place[] = [];

  constructor(source: Source, text: string, limit: number | undefined, atNs: number) {
    [this.#text, this.#limit, this.#range] = [text, limit ?? Infinity, { fromNs: source.fromNs, toNs: atNs }];
    this.#left = candidatesOf(source, text, atNs).map((candidates) => ({ candidates, count: 0 }));
  }

  isUnderWayFor(text: string, limit = Infinity): boolean {
    return this.#left.length > 0 && text === this.#text && limit === this.#limit;
  }

  goOn(): QueryResult<'places'> {
    const [hasTime, { fromNs, toNs }] = [startTimeSlice(), this.#range];
    for (let kind; (kind = this.#left[0]);) {
      const next = kind.candidates.next();
      const place = next.done ? undefined : next.value;
      if (place && place.timeNs >= fromNs && place.timeNs <= toNs) {
        this.#found.push(place);
        kind.count += 1;
      }
      if (next.done || kind.count >= this.#limit) this.#left.shift();
      else if (!hasTime()) break;
    }
    const places = this.#found.sort((a, b) => a.timeNs - b.timeNs).slice(0, this.#limit);
    return { places, isComplete: this.#left.length === 0 };
  }
}
