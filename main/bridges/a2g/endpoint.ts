// The HTTP side of a decision service in A2G's local profile.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { parseJson } from '#shared/base/json.ts';
import { messageOf } from '#shared/base/problem.ts';
import { isLoopbackHost, listenOnLoopback } from '../../system/loopback.ts';
import { readWithin } from '../../system/http-body.ts';
import { A2G_VERSION, MOST_BODY_BYTES, REQUESTS, type Request, type Route } from './messages.ts';
import { GameRefusal, invalid, misfitOf } from './refusal.ts';
import { tolerated } from './tolerance.ts';

export type RouteHandlers = { [Of in Route]: (request: Request<Of>) => object | Promise<object> };

interface EndpointOptions {
  port: number;
  origins: string[];
  answers: RouteHandlers;
  onRefusal: (path: string, refusal: GameRefusal) => void;
  onError: (error: unknown) => void;
}

const REQUEST_TIMEOUT_MS = 5000;

/** The SDKs drop their session unless `service` is this, and show a warning without `key_configured`. */
const HEALTH = {
  service: 'a2g',
  a2g: A2G_VERSION,
  profile: 'local',
  provider_id: 'awp-studio',
  provider: 'AWP Studio',
  model: 'standing orders',
  key_configured: true,
};
const PREFLIGHT = {
  'Access-Control-Allow-Methods': 'GET, POST',
  'Access-Control-Allow-Headers': 'Content-Type, Authorization',
  'Access-Control-Max-Age': '600',
};

const ROUTES = new Map((Object.keys(REQUESTS) as Route[]).map((route) => [`/v1/${route}`, route]));
const tooLarge = () => invalid(`The body is larger than ${MOST_BODY_BYTES / 1024} KiB.`);

async function readBody(request: IncomingMessage): Promise<unknown> {
  // Any page can post a form or plain text without a preflight.
  if (!/^application\/json\s*(;|$)/i.test(request.headers['content-type'] ?? ''))
    throw new GameRefusal('forbidden', 'The Content-Type must be application/json.');
  if (Number(request.headers['content-length']) > MOST_BODY_BYTES) throw tooLarge();
  // The socket has to outlive a body that is too long, for the refusal to be sent.
  const pieces = request.iterator({ destroyOnReturn: false });
  const bytes = await readWithin(pieces, MOST_BODY_BYTES).catch(() => {
    throw invalid('The body was cut short.');
  });
  if (!bytes) throw tooLarge();
  try {
    return parseJson(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (error) {
    throw invalid(`The body is not JSON: ${messageOf(error)}`);
  }
}

function dispatch<Of extends Route>(answers: Pick<RouteHandlers, Of>, route: Of, body: unknown) {
  const misfit = misfitOf(REQUESTS[route], body);
  if (misfit) throw invalid(misfit);
  return answers[route](body as never);
}

/** Resolves with nothing for a preflight. */
async function answer(
  options: EndpointOptions,
  path: string,
  request: IncomingMessage,
  response: ServerResponse,
) {
  const { host, origin } = request.headers;
  if (!isLoopbackHost(host))
    throw new GameRefusal('forbidden', 'The Host must be 127.0.0.1, localhost or [::1].');
  if (origin !== undefined) {
    if (!options.origins.includes(origin))
      throw new GameRefusal('forbidden', `The origin ${origin} is not among those that the bridge allows.`);
    response.setHeader('Access-Control-Allow-Origin', origin);
  }
  const route = ROUTES.get(path);
  if (!route && path !== '/health') throw new GameRefusal('not_found', 'A2G 0.1 has no such route.');
  if (request.method === 'OPTIONS') return undefined;
  const method = route ? 'POST' : 'GET';
  if (request.method !== method) {
    response.setHeader('Allow', method);
    throw new GameRefusal('method_not_allowed', `This route takes ${method}.`);
  }
  return route ? dispatch(options.answers, route, tolerated(route, await readBody(request))) : HEALTH;
}

export async function openEndpoint(options: EndpointOptions) {
  const timeouts = { requestTimeout: REQUEST_TIMEOUT_MS, connectionsCheckingInterval: REQUEST_TIMEOUT_MS };
  const server = createServer(timeouts, (request, response) => {
    const [path = ''] = (request.url ?? '').split('?');
    const send = (status: number, body: object) =>
      response.writeHead(status, { 'Content-Type': 'application/json' }).end(JSON.stringify(body));
    response.setHeader('Vary', 'Origin').setHeader('Cache-Control', 'no-store');
    answer(options, path, request, response).then(
      (body) => (body ? send(200, body) : response.writeHead(204, PREFLIGHT).end()),
      (error: unknown) => {
        if (!(error instanceof GameRefusal)) options.onError(error);
        const refusal = error instanceof GameRefusal ? error : new GameRefusal('internal', messageOf(error));
        if (ROUTES.has(path) || path === '/health') options.onRefusal(path, refusal);
        send(refusal.status, { error: refusal.message, code: refusal.code });
      },
    );
  });
  const url = `http://${await listenOnLoopback(server, options.port)}`;
  server.on('error', options.onError);
  return {
    url,
    async close(): Promise<void> {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
