// A small AWCP executor. For each review it runs your command in the delegated folder, with the prompt on stdin:
//   node examples/awcp-executor/executor.js [--port 10200] [-- COMMAND ARGS…]
// Each line on the command's stderr is progress, and its stdout is the summary. With $AWCP_TOKEN set, an INVITE needs it.
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import { Task } from './task.js';

/** @import { IncomingMessage, ServerResponse } from 'node:http' */
/** @typedef {{ type: 'INVITE', task: { prompt: string }, lease: { ttlSeconds: number }, auth?: { credential: string } }} Invite */
/** @typedef {{ type: 'START', transportHandle: Parameters<Task['start']>[1] }} Start */

const MAX_BODY_BYTES = 32 * 1024 * 1024;
const MAX_LEASE_S = 3600;
const RETENTION_MS = 3_600_000;

const { values, positionals } = parseArgs({
  options: { port: { type: 'string', default: '10200' } },
  allowPositionals: true,
});
const command =
  positionals.length > 0 ? positionals : [process.execPath, join(import.meta.dirname, 'mark-failures.js')];
/** @type {Map<string, Task>} */
const tasks = new Map();

/**
 * @param {string} id
 * @param {Invite} invite
 */
function answerInvite(id, { task, lease, auth }) {
  const token = process.env.AWCP_TOKEN;
  if (token && hash('sha256', token) !== hash('sha256', auth?.credential ?? ''))
    return { type: 'ERROR', code: 'AUTH_FAILED', message: 'The token is wrong or missing.' };
  const maxTtlSeconds = Math.min(lease.ttlSeconds, MAX_LEASE_S);
  tasks.get(id)?.fail('CANCELLED', 'It was invited again.');
  // The delegator keeps the lease too, and should be the one to end it.
  tasks.set(id, new Task(task.prompt, maxTtlSeconds + 5));
  setTimeout(() => tasks.delete(id), 1000 * maxTtlSeconds + RETENTION_MS).unref();
  return {
    type: 'ACCEPT',
    retentionMs: RETENTION_MS,
    executorWorkDir: { path: tmpdir() },
    executorConstraints: { acceptedAccessMode: 'rw', maxTtlSeconds },
  };
}

/**
 * @param {IncomingMessage} request
 * @returns {Promise<[number, object]>}
 */
async function receive(request) {
  if (!(Number(request.headers['content-length']) <= MAX_BODY_BYTES))
    return [413, { error: 'A message may be 32 MiB.' }];
  const message = /** @type {{ delegationId: string } & (Invite | Start | { type: 'ERROR' })} */ (
    await json(request)
  );
  const { delegationId } = message;
  if (message.type === 'INVITE')
    return [200, { version: '1', delegationId, ...answerInvite(delegationId, message) }];
  const task = tasks.get(delegationId);
  if (!task) return [500, { error: 'There is no such delegation.' }];
  if (message.type !== 'START') task.fail('CANCELLED', 'The delegator gave up.');
  else if (task.work) return [500, { error: 'It has started already.' }];
  else task.start(command, message.transportHandle);
  return [200, { ok: true }];
}

/**
 * @param {string} delegationId
 * @param {Task} task
 * @param {ServerResponse} response
 */
function stream(delegationId, task, response) {
  /** @param {{ type: string }} event */
  const send = (event) => {
    if (!response.writableEnded)
      response.write(
        `data: ${JSON.stringify({ delegationId, timestamp: new Date().toISOString(), ...event })}\n\n`,
      );
    if (event.type === 'done' || event.type === 'error') response.end();
  };
  const keepAlive = setInterval(() => response.writableEnded || response.write(':\n\n'), 30_000);
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  response.on('close', () => {
    clearInterval(keepAlive);
    task.off('event', send);
  });
  task.on('event', send);
  if (task.result.status !== 'running') response.end();
}

/**
 * @param {IncomingMessage} request
 * @param {ServerResponse} response
 * @returns {Promise<[number, object] | undefined>}
 */
async function serve(request, response) {
  const { method = '', url = '', headers } = request;
  // No web page may make this machine run a command.
  if (headers.origin !== undefined || !/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(headers.host ?? ''))
    return [403, { error: 'Only programs on this machine are served.' }];
  const [, , collection, id = '', part] = url.split('/');
  const task = tasks.get(id);
  if (`${method} ${url}` === 'POST /awcp') return receive(request);
  if (!task) return [404, { status: 'not_found' }];
  switch (`${method} ${part ?? collection ?? ''}`) {
    case 'GET events':
      stream(id, task, response);
      return undefined;
    case 'GET result':
      return [200, task.result];
    case 'POST ack':
      if (task.result.status !== 'running') tasks.delete(id);
      return [200, { ok: true }];
    case 'POST cancel':
      task.fail('CANCELLED', 'The delegator cancelled it.');
      await task.work;
      return [200, { ok: true, cancelled: true }];
    default:
      return [404, { error: 'There is no such route.' }];
  }
}

const server = createServer((request, response) => {
  /** @param {[number, object] | undefined} reply */
  const answer = (reply) =>
    reply &&
    response.writeHead(reply[0], { 'content-type': 'application/json' }).end(JSON.stringify(reply[1]));
  serve(request, response).then(answer, (/** @type {unknown} */ error) =>
    answer([400, { error: String(error) }]),
  );
}).listen(Number(values.port), '127.0.0.1');
await once(server, 'listening');
console.log(`http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}`);

await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
for (const task of tasks.values()) task.fail('CANCELLED', 'The executor was stopped.');
server.close();
