import type { Problem } from '#shared/problem.ts';
import type { Entry, StudioEvent } from '#shared/records.ts';

/** Where the link writes what happened. */
export class Journal {
  readonly record: (entry: Entry) => void;

  constructor(record: (entry: Entry) => void) {
    this.record = record;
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
