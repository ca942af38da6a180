import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { fromBufferPromise } from 'yauzl';
import { ZipFile } from 'yazl';
import { startServer } from './processes.ts';

const EXAMPLE = join(import.meta.dirname, '../../examples/awcp-executor/executor.js');

/** The example executor. `script` is JavaScript to run as its command, in place of the default one. */
export const startExampleExecutor = (script, env = {}) =>
  startServer(
    process.execPath,
    [EXAMPLE, '--port', '0', ...(script ? ['--', process.execPath, '-e', script] : [])],
    env,
  );

/** `..` is written as `__` and then put back, since no ZIP writer makes such a path. */
export async function zipOf(files) {
  const zip = new ZipFile();
  for (const [name, content] of files) zip.addBuffer(Buffer.from(content), name.replaceAll('..', '__'));
  zip.end();
  return Buffer.from((await buffer(zip.outputStream)).toString('latin1').replaceAll('__/', '../'), 'latin1');
}

export async function unzipped(archive) {
  const [zip, files] = [await fromBufferPromise(archive), {}];
  for await (const entry of zip.eachEntry())
    files[entry.fileName] = await buffer(await zip.openReadStreamPromise(entry));
  return files;
}

/**
 * An executor that does what a test says. Like AWCP's reference one, it refuses a body over 100 KiB.
 * `onStart` is given `emit` and `drop` for its stream; `result` gives the status and the body of each poll.
 */
export async function startScriptedExecutor({
  invite = { type: 'ACCEPT' },
  onStart = () => {},
  result = () => [200, { status: 'running' }],
} = {}) {
  const [requests, messages] = [[], {}];
  let stream;
  const server = createServer(async (request, response) => {
    const answer = (status, body) =>
      response.writeHead(status, { location: '/elsewhere' }).end(JSON.stringify(body));
    const body = await text(request);
    const message = body && JSON.parse(body);
    const name = message.type ?? /events|result|ack|cancel|$/.exec(request.url.replace(/dlg_\w+/, ''))[0];
    requests.push(name);
    messages[name] = message;
    if (body.length > 100 * 1024) return response.writeHead(413).end('<pre>PayloadTooLargeError</pre>');
    if (name === 'INVITE') return answer(invite.status ?? 200, invite);
    if (name === 'events') return (stream = response).flushHeaders();
    if (name === 'result') return answer(...result());
    answer(200, { ok: true });
    if (name === 'START')
      await onStart({
        emit: (event) => stream.write(`data: ${JSON.stringify(event)}\n\n`),
        drop: () => stream.destroy(),
      });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const stop = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, requests, messages, stop };
}
