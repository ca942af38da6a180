import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { systemClock } from '../../timing.ts';
import { deferred } from '../../waiting.ts';
import type { Catalogue } from './catalogue.ts';
import { Presence } from './presence.ts';
import { Reader } from './reader/reader.ts';
import { createServer } from './server.ts';
import { Sessions, type SessionsOptions } from './sessions.ts';

interface ServeOptions extends SessionsOptions {
  catalogue: Catalogue;
  idleS: number;
  logWorker: URL;
  stopped: Promise<unknown>;
}

/** The SDK closes its transport when stdin ends, stdout breaks or a message is too large, and tells nobody. */
class WatchedTransport extends StdioServerTransport {
  readonly closed = deferred();

  override close(): Promise<void> {
    this.closed.resolve();
    return super.close();
  }
}

/** Serves MCP on stdio until the host goes away. Before a tool asks, it dials nothing and writes nothing. */
export async function serveMcp({
  catalogue,
  idleS,
  logWorker,
  stopped,
  ...options
}: ServeOptions): Promise<void> {
  const sessions = new Sessions(catalogue.worlds, options);
  const closeAll = (title: string) => sessions.closeAll({ kind: 'session-lost', title });
  const readers = { live: new Reader(logWorker), recordings: new Reader(logWorker) };
  const presence = new Presence({
    clock: systemClock,
    idleMs: idleS * 1000,
    renew: () => sessions.renewLeases(),
    onIdle: () => void closeAll(`The session was closed after ${idleS} s without a tool call`),
  });
  const transport = new WatchedTransport();
  const connection = serveStdio(() => createServer({ catalogue, sessions, readers, idleS }, presence), {
    transport,
    onerror: ({ message }) => options.log(sessions.scrub(message)),
  });

  await Promise.race([transport.closed.promise, stopped]);
  presence.end();
  await Promise.all([closeAll('The MCP host has gone'), connection.close()]);
  await Promise.all([readers.live.close(), readers.recordings.close()]);
}
