// What the tools that read a recording share.
import Type, { Optional } from 'typebox';
import { declined } from '#shared/base/problem.ts';
import type { ActionView } from '#shared/model/action-view.ts';
import { settleWithin, systemClock } from '../../../system/timing.ts';
import { choose } from '../catalogue.ts';
import { described } from '../schema-parts.ts';
import { LONGEST_WAIT_S, Name, type ToolContext } from './tool.ts';
import type { Ask } from './view.ts';

const RecordingName = Optional(
  described(Name, 'A name from list_recordings. The only recording needs none.'),
);
export const WHICH = {
  recording: RecordingName,
  session: Optional(
    described(Type.String(), 'Only this session. A view needs one where sessions run at the same time.'),
  ),
};

export const unlisted = (count: number, most: number, what: string) =>
  count > most ? [`Only ${most} of the ${count} ${what} are listed.`] : [];

/** A file that takes longer than a host waits goes on being read, for the next call. */
export async function load(
  { catalogue, readers }: ToolContext,
  { recording, session }: { recording?: string; session?: string },
) {
  const { name, path } = choose('recording', catalogue.recordings, recording);
  const subject = { path, session };
  const reader = readers.recordings;
  let isSettled = false as boolean;
  const loading = reader.call((service) => service.load(subject)).finally(() => (isSettled = true));
  await settleWithin(systemClock, LONGEST_WAIT_S * 1000, loading);
  if (!isSettled) throw declined('The recording is still being read', { advice: 'Call again.' });
  await loading;
  const ask = ((query, args, cursor) =>
    reader.call((service) => service.query(subject, query, args, cursor))) as Ask;
  return { name, subject, reader, ask };
}

export async function allActions(ask: Ask): Promise<ActionView[]> {
  const { total } = await ask('actions', { limit: 1 }, 'live');
  return (await ask('actions', { limit: total, withParams: true }, 'live')).actions;
}
