import type { TimeRange } from '../data/time-range.ts';
import type { History } from '../tables/history.ts';
import type { Table } from '../tables/table.ts';
import type { Tables } from '../tables/tables.ts';
import type { EventView } from './moment.ts';
import * as Stored from './stored.ts';
import { isAlarm } from './timeline.ts';

export interface Incident {
  timeNs: number;
  kind: 'e-stop' | 'takeover';
}

/** What the world announced, and what the studio itself did to a session. */
export class EventLog {
  readonly all: History<EventView>;
  /** Each row has the number of e-stops so far. */
  readonly incidents: History<Incident, 'eStops'>;
  readonly #alarms: Table<'timeNs' | 'row'>;

  constructor(tables: Tables) {
    this.all = tables.jsonHistory('all', Stored.Event);
    this.incidents = tables.jsonHistory('incidents', Stored.Incident, 'eStops');
    this.#alarms = tables.table('alarms', 'timeNs', 'row');
  }

  add(event: EventView): void {
    if (isAlarm(event.event)) this.#alarms.append({ timeNs: event.timeNs, row: this.all.length });
    this.all.append(event.timeNs, event);
  }

  addIncident(timeNs: number, kind: Incident['kind']): void {
    this.incidents.append(
      timeNs,
      { timeNs, kind },
      { eStops: this.#eStopsAt(timeNs) + Number(kind === 'e-stop') },
    );
  }

  countsDuring({ fromNs, toNs }: TimeRange): { eStops: number; takeovers: number } {
    const eStops = this.#eStopsAt(toNs) - this.#eStopsAt(fromNs - 1);
    return {
      eStops,
      takeovers: this.incidents.countUpTo(toNs) - this.incidents.countUpTo(fromNs - 1) - eStops,
    };
  }

  *alarmsDuring({ fromNs, toNs }: TimeRange): Generator<EventView> {
    const alarms = this.#alarms;
    for (let at = alarms.countUpTo('timeNs', fromNs - 1); alarms.get(at, 'timeNs') <= toNs; at++)
      yield* this.all.each([alarms.get(at, 'row')]);
  }

  /** The events in a range. Where they crowd, only an event and an alarm for each part of it. */
  sample({ fromNs, toNs }: TimeRange, parts: number): EventView[] {
    const alarms = this.#alarms
      .sample('timeNs', fromNs, toNs, parts)
      .map((at) => this.#alarms.get(at, 'row'));
    const rows = [...this.all.index.sample('timeNs', fromNs, toNs, parts), ...alarms];
    return [...this.all.each(new Set(rows.sort((a, b) => a - b)))];
  }

  #eStopsAt(timeNs: number): number {
    return this.incidents.index.latest('timeNs', timeNs)?.eStops ?? 0;
  }
}
