import { hash } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';

/**
 * Serves `served.bytes` on loopback, by ranges and with an ETag. `quirk` gets each answer before it is sent, and
 * may change it, or return true once it has dealt with the response itself. With `tls` it serves https.
 */
export async function startFileServer(bytes, quirk = undefined, tls = undefined) {
  const served = { bytes, quirk, requests: [], sentBytes: 0 };
  const tags = new WeakMap();
  const server = (tls ? https : http).createServer({ ...tls }, (request, response) => {
    const { bytes: all } = served;
    if (!tags.has(all)) tags.set(all, `"${hash('sha1', all)}"`);
    const [, from, last] = /^bytes=(\d+)-(\d*)$/
      .exec(request.headers.range)
      .map((part) => Number(part || Infinity));
    const body = all.subarray(from, last + 1);
    const range = body.length > 0 ? `${from}-${from + body.length - 1}` : '*';
    const answer = {
      status: body.length > 0 ? 206 : 416,
      headers: { etag: tags.get(all), 'content-range': `bytes ${range}/${all.length}` },
      body,
    };
    const number = served.requests.push(request);
    if (served.quirk?.(answer, { number, request, response, all }) === true) return;
    served.sentBytes += answer.body.length;
    response
      .writeHead(answer.status, { 'content-length': answer.body.length, ...answer.headers })
      .end(answer.body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}`;
  return Object.assign(served, {
    origin,
    url: `${origin}/run.mcap`,
    close: () => server.close().closeAllConnections(),
  });
}

export const QUIRKS = {
  ignoresRanges(answer, { all }) {
    Object.assign(answer, { status: 200, body: all });
    delete answer.headers['content-range'];
  },
  namesNoVersion: (answer) => void delete answer.headers.etag,
  /** Sends half of the answer, and hangs up. */
  breaks({ status, headers, body }, { response }) {
    response.writeHead(status, { 'content-length': body.length, ...headers });
    response.write(body.subarray(0, body.length >> 1), () => response.destroy());
    return true;
  },
};
