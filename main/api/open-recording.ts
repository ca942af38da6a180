import { declined } from '#shared/base/problem.ts';
import { settleWithin, systemClock } from '../system/timing.ts';
import { resolveTyped } from '../system/typed-path.ts';
import { type Calls, WorkerThread } from '../system/worker-thread.ts';
import type { RecordingReader } from './recording-reader.ts';
import { explained } from './studio-error.ts';
import type { Decoding, FrameKind, InRange, InSession, RecordedFrame, Recording } from './types/index.ts';

/** For an export to remove its draft. */
const LONGEST_CLOSE_MS = 2000;

const CLOSED = declined('The recording has been closed');

/** A reader in a thread of its own, so that no file blocks the program or ends it. */
function startReader(entry: URL) {
  const thread = new WorkerThread<RecordingReader>(entry, {
    subject: 'The reading of the file',
    isBackground: true,
  });
  let closing: Promise<void> | undefined;
  const call = <Result>(use: (reader: Calls<RecordingReader>) => Promise<Result>, signal?: AbortSignal) =>
    explained(() => (closing ? Promise.reject(CLOSED) : use(thread.service)), signal);
  const close = () =>
    (closing ??= settleWithin(systemClock, LONGEST_CLOSE_MS, thread.service.close()).then(() =>
      thread.stop(CLOSED.problem),
    ));
  return { call, close };
}

async function withAbort<Result>(
  signal: AbortSignal | undefined,
  abort: () => Promise<unknown>,
  work: () => Promise<Result>,
): Promise<Result> {
  const onAbort = () => void abort().catch(() => undefined);
  signal?.addEventListener('abort', onAbort);
  return work().finally(() => signal?.removeEventListener('abort', onAbort));
}

export async function openRecording(
  pathOrUrl: string | URL,
  entry: URL,
  signal: AbortSignal | undefined,
): Promise<Recording> {
  if (typeof pathOrUrl !== 'string' && !((pathOrUrl as unknown) instanceof URL))
    throw declined('A recording is named by a path or a URL');
  const { call, close } = startReader(entry);
  try {
    await withAbort(signal, close, () => call((reader) => reader.open(String(pathOrUrl)), signal));
  } catch (error) {
    await close();
    throw error;
  }
  let exportCount = 0;
  return {
    info: ({ session } = {}) => call((reader) => reader.info(session)),
    sessions: () => call((reader) => reader.sessions()),
    actions: ({ session, from_s, to_s } = {}) => call((reader) => reader.actions({ session, from_s, to_s })),
    findings: ({ session } = {}) => call((reader) => reader.findings(session)),
    frameAt: <As extends FrameKind>(
      channel: string,
      time_s: number,
      options: InSession & Decoding<As> = {},
    ) => call((reader) => reader.frameAt(channel, time_s, options)) as Promise<RecordedFrame<As> | undefined>,
    async *frames<As extends FrameKind>(channel: string, options: InRange & Decoding<As> = {}) {
      for (let next: number | undefined = 0; next !== undefined;) {
        const fromNs: number = next;
        const page = await call((reader) => reader.frames(channel, options, fromNs));
        yield* page.frames as RecordedFrame<As>[];
        next = page.nextNs;
      }
    },
    compare: (other, options = {}) => call((reader) => reader.compare(String(other), options)),
    export({ signal: exportSignal, ...terms }) {
      const id = ++exportCount;
      const cancel = () => call((reader) => reader.cancelExport(id));
      return withAbort(exportSignal, cancel, () =>
        call(async (reader) => {
          if (!terms.out) throw declined('An export needs `out`, the path to write');
          const path = resolveTyped(terms.out);
          return { path, notes: await reader.export(id, { ...terms, out: path }) };
        }, exportSignal),
      );
    },
    close,
  };
}
