// An OTLP/HTTP server. It runs in a thread of its own, so that no request takes time from a relay.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { gunzipSync } from 'node:zlib';
import { getStreamAsBuffer, MaxBufferError } from 'get-stream';
import { LimitError, LIMITS, MIB } from '#shared/base/limits.ts';
import { messageOf } from '#shared/base/problem.ts';
import { isForeign, listenOnLoopback } from '../../system/loopback.ts';
import { readRequest, type Received } from './read-request.ts';

const ENCODINGS = new Map([
  ['application/json', 'json' as const],
  ['application/x-protobuf', 'protobuf' as const],
]);
const MOST_REQUESTS = 4;
const REQUEST_TIMEOUT_MS = 10_000;
/** So much may come at once after a quiet time. */
const BURST_MS = 4000;
/** The relay's thread is handed this much at a time. */
const PIECE = { spans: 32, characters: 128 * 1024 };

class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export interface Measured {
  received: Received;
  characters: number;
}

export interface ReceiverReports {
  /** `isLast` ends a request. */
  received(spans: Measured[], isLast: boolean): Promise<void> | void;
  refused(reason: string): Promise<void> | void;
}

function* piecesOf(all: Received[]): Generator<Measured[]> {
  let [piece, characters] = [[] as Measured[], 0];
  for (const received of all) {
    const { length } = JSON.stringify(received);
    piece.push({ received, characters: length });
    characters += length;
    if (piece.length < PIECE.spans && characters < PIECE.characters) continue;
    yield piece;
    [piece, characters] = [[], 0];
  }
  yield piece;
}

async function bodyOf(request: IncomingMessage): Promise<Buffer> {
  const [compression = 'identity', limit] = [request.headers['content-encoding'], LIMITS.otlpBytes];
  if (!['identity', 'gzip'].includes(compression))
    throw new Refusal(415, 'Compress it with gzip, or not at all.');
  const tooLarge = new Refusal(413, `A request holds at most ${limit / MIB} MiB. Send smaller batches.`);
  if (Number(request.headers['content-length']) > limit) throw tooLarge;
  try {
    const body = await getStreamAsBuffer(request, { maxBuffer: limit });
    return compression === 'gzip' ? gunzipSync(body, { maxOutputLength: limit }) : body;
  } catch (error) {
    throw error instanceof MaxBufferError || error instanceof RangeError ? tooLarge : error;
  }
}

export function createReceiver(reports: ReceiverReports) {
  let requests = 0;
  /** Each request uses up time at the allowed rate. This is when all so far will have been paid for. */
  let paidMs = -Infinity;
  let handing = Promise.resolve();

  async function take(request: IncomingMessage): Promise<void> {
    if (isForeign(request)) throw new Refusal(403, 'Web pages may not send here.');
    const signal = /^\/v1\/(traces|logs|metrics)$/.exec(request.url ?? '')?.[1];
    if (!signal) throw new Refusal(404, 'Send to /v1/traces or /v1/logs.');
    if (request.method !== 'POST') throw new Refusal(405, 'Send with POST.');
    const encoding = ENCODINGS.get(request.headers['content-type']?.split(';')[0]?.trim() ?? '');
    if (!encoding) throw new Refusal(415, 'Send application/x-protobuf or application/json.');
    if (signal !== 'traces' && signal !== 'logs') return;
    // Every exporter tries again after a 503, and not all after a 429.
    if (requests > MOST_REQUESTS || paidMs > performance.now())
      throw new Refusal(503, 'Too much is coming. Try again.');
    const body = await bodyOf(request);
    const spend = (seconds: number) =>
      (paidMs = Math.max(paidMs, performance.now() - BURST_MS) + 1000 * seconds);
    spend(body.length / LIMITS.otlpBytesPerSecond);
    const spans = readRequest(signal, encoding, body, Date.now() + 1);
    spend(spans.length / LIMITS.otlpSpansPerSecond);
    const pieces = [...piecesOf(spans)];
    const handed = handing.then(async () => {
      for (const piece of pieces) await reports.received(piece, piece === pieces.at(-1));
    });
    handing = handed.catch(() => undefined);
    await handed;
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    requests += 1;
    try {
      await take(request);
      const isJson = request.headers['content-type']?.includes('json');
      response
        .writeHead(200, { 'Content-Type': isJson ? 'application/json' : 'application/x-protobuf' })
        .end(isJson ? '{}' : '');
    } catch (error) {
      const status = error instanceof Refusal ? error.status : error instanceof LimitError ? 413 : 400;
      // A parser's message may quote the body.
      const reason = status === 400 ? 'It cannot be read as OTLP.' : messageOf(error);
      response
        .writeHead(status, { 'Content-Type': 'text/plain', ...(status === 503 && { 'Retry-After': 1 }) })
        .end(reason);
      if (status !== 403) await reports.refused(reason);
    } finally {
      requests -= 1;
    }
  }

  const timeouts = {
    requestTimeout: REQUEST_TIMEOUT_MS,
    connectionsCheckingInterval: REQUEST_TIMEOUT_MS / 4,
  };
  const server = createServer(
    timeouts,
    (request, response) => void answer(request, response).catch(() => undefined),
  );
  return {
    listen: async (port: number) => `http://${await listenOnLoopback(server, port)}`,
    /** Resolves once what it has taken has been handed on. */
    async close(): Promise<void> {
      server.close();
      await handing;
      server.closeAllConnections();
    },
  };
}

export type Receiver = ReturnType<typeof createReceiver>;
