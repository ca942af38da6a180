import { Socket } from 'node:net';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { deferred } from '../../../system/waiting.ts';
import type { Catalogue } from '../catalogue.ts';
import { Reader } from '../reader/reader.ts';
import { createServer } from './server.ts';
import { AssistantSessions, type SessionsOptions } from '../sessions.ts';

interface ServeOptions extends SessionsOptions {
  catalogue: Catalogue;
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

/** On Windows, Electron puts a stream that has ended in the place of `process.stdin`. The host's pipe is still there. */
const hostInput = () =>
  Object.hasOwn(process.stdin, 'fd') ? process.stdin : new Socket({ fd: 0, readable: true, writable: false });

/** Serves MCP on stdio until the host goes away. Before a tool asks, it dials nothing and writes nothing. */
export async function serveMcp({ catalogue, logWorker, stopped, ...options }: ServeOptions): Promise<void> {
  const sessions = new AssistantSessions(catalogue.worlds, options);
  const { idleS } = options;
  const readers = { live: new Reader(logWorker), recordings: new Reader(logWorker) };
  const transport = new WatchedTransport(hostInput());
  const connection = serveStdio(() => createServer({ catalogue, sessions, readers, idleS }), {
    transport,
    onerror: ({ message }) => options.log(sessions.scrub(message)),
  });

  await Promise.race([transport.closed.promise, stopped]);
  await Promise.all([
    sessions.closeAll({ kind: 'session-lost', title: 'The MCP host has gone' }),
    connection.close(),
  ]);
  await Promise.all([readers.live.close(), readers.recordings.close()]);
}
