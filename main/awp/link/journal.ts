import type { Problem } from '#shared/base/problem.ts';
import type { Entry, StudioEvent } from '#shared/data/records.ts';

/** While what has been recorded is far from stored, something to wait for before taking in more frames. */
export type Room = () => Promise<void> | undefined;

/** Where the link writes what happened. */
export class Journal {
  readonly record: (entry: Entry) => void;
  readonly room: Room;

  constructor(record: (entry: Entry) => void, room: Room = () => undefined) {
    this.record = record;
    this.room = room;
  }

  event(event: StudioEvent, connection = 0): void {
    this.record({ kind: 'studio', author: 'studio', connection, ...event });
  }

  notice(problem: Problem, connection = 0): void {
    this.event({ event: 'notice', problem }, connection);
  }

  intervention(action: string, detail: string, connection = 0): void {
    this.event({ event: 'intervention', action, detail }, connection);
  }

  malformedFrame(why: string, connection: number): void {
    const title = 'A malformed frame was dropped';
    this.notice({ kind: 'protocol-error', title, code: 'AWP_MALFORMED (1002)', detail: why }, connection);
  }
}
