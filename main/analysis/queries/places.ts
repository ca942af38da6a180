import type { Place } from '#shared/model/timeline.ts';
import { reasonInFull, refOf } from '#shared/model/outcome.ts';
import { countAtMost } from '#shared/model/table.ts';
import type { Source } from '../../recording/source.ts';
import { tickPlace } from './steps.ts';

function linePlaces({ store }: Source, line: number): Place[] {
  return store.tracks.flatMap((track) => {
    const record = track.at(countAtMost(track.length, (index) => track.at(index)?.line ?? 0, line - 1));
    return record?.line === line ? [{ timeNs: record.timeNs, label: `line ${line}` }] : [];
  });
}

/** A reset takes the tick back, so one tick can have several places. */
function tickPlaces(source: Source, tick: number, atNs: number): Place[] {
  return source.fold.sessions.upTo(atNs).flatMap((session) => {
    const places: (Place | undefined)[] = [];
    for (let row = 0; row < session.ticks.length; row++)
      if (session.ticks.get(row, 'tick') === tick) places.push(tickPlace(source, session, row));
    return places.filter((place) => place !== undefined);
  });
}

/** So that `e-stop` finds `e_stop` and `ESTOP`. A minus sign stays. */
const plain = (text: string) => text.toLowerCase().replace(/_|(?<=[a-z])-/g, '');

function textPlaces({ fold, fromNs }: Source, text: string, atNs: number): Place[] {
  const words = plain(text).split(/\s+/);
  const matches = (...parts: unknown[]) => {
    const all = plain(JSON.stringify(parts));
    return words.every((word) => all.includes(word));
  };
  return [
    ...fold.actions
      .viewsDuring(fromNs, atNs, atNs)
      .filter((action) => matches(action.submit, action.latest.state, reasonInFull(action)))
      .map((action) => ({
        timeNs: Math.max(fromNs, action.submittedNs),
        label: [action.submit.type, action.latest.state, reasonInFull(action)].filter(Boolean).join(' · '),
        action: refOf(action),
      })),
    ...fold.events
      .upTo(atNs)
      .filter(({ event, detail }) => matches(event, detail))
      .map(({ timeNs, event }) => ({ timeNs, label: event })),
    ...fold.findings
      .groupsAt(atNs)
      .filter(({ rule, title, detail }) => matches(rule, title, detail))
      .map(({ timeNs, rule, title }) => ({ timeNs, label: `${rule} · ${title}` })),
  ];
}

/** Finds `line 12`, `tick 40`, or the actions, events and findings that hold every word. */
export function findPlaces(source: Source, text: string, atNs: number): Place[] {
  const [, unit, number] = /^(line|tick)\s*(\d+)$/i.exec(text.trim()) ?? [];
  const numbered = unit?.toLowerCase() === 'line' ? linePlaces : tickPlaces;
  return (unit ? numbered(source, Number(number), atNs) : textPlaces(source, text, atNs))
    .filter(({ timeNs }) => timeNs >= source.fromNs && timeNs <= atNs)
    .sort((a, b) => a.timeNs - b.timeNs);
}
