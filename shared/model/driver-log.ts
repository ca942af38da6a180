import type { FrameHeader } from '../awp/frames.ts';
import type { ActionSubmit } from '../awp/schemas/action.ts';
import { conforms } from '../awp/validation.ts';
import type { RecordOf } from '../data/records.ts';
import type { History } from '../tables/history.ts';
import type { Tables } from '../tables/tables.ts';
import { ActionTable } from './action-table.ts';
import type { ManifestAt } from './manifests.ts';
import { readSubmit } from './read-submit.ts';
import type { SessionFold } from './session-fold.ts';

interface Owner {
  manifests: History<ManifestAt>;
  submitAt(timeNs: number): ActionSubmit | undefined;
}

/** In a shadow run, what the agent of the original recording did. Any other source pays nothing for it. */
export class DriverLog {
  readonly #tables: Tables;
  readonly #owner: Owner;
  #actions: ActionTable | undefined;

  constructor(tables: Tables, owner: Owner) {
    [this.#tables, this.#owner] = [tables, owner];
  }

  get actions(): ActionTable {
    const submitAt = (timeNs: number) => this.#owner.submitAt(timeNs);
    return (this.#actions ??= new ActionTable(this.#tables.group('driverActions'), submitAt, {
      isOfDriver: true,
    }));
  }

  /** No grant names the channel of one of its setpoints, which is numbered by its place in the manifest. */
  channelOf({ channel_id }: FrameHeader): string {
    const { observation_channels = [], command_channels } = this.#owner.manifests.at()?.manifest ?? {};
    return command_channels?.[channel_id - observation_channels.length - 1]?.id ?? `#${channel_id}`;
  }

  apply(record: RecordOf<'studio'>, session: SessionFold | undefined): void {
    if (!session) return;
    const submit = record.event === 'driver_submit' && readSubmit(record.submit);
    if (submit) this.actions.submitted(session, record, submit);
    if (record.event === 'driver_status' && conforms('action-cancel-result', record.status))
      this.actions.reported(session, record, record.status);
  }
}
