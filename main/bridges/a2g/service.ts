import { LRUCache } from 'lru-cache';
import { checkAsk } from './ask-check.ts';
import { Decisions, describe, withoutOrdered } from './decisions.ts';
import type { RouteHandlers } from './endpoint.ts';
import { checkGameManifest, manifestHash, own, withContext } from './game-manifest.ts';
import type { GameWorld } from './game-world.ts';
import { A2G_VERSION, type Request } from './messages.ts';
import { GameRefusal } from './refusal.ts';
import type { Stage } from './stage.ts';
import type { Upstream } from './upstream.ts';

/** One that is forgotten gets a 409, and opens its session again. */
const MOST_CLIENTS = 16;

/** One process of a game. */
interface Client {
  session?: Request<'session'>;
  telemetry?: Request<'telemetry'>;
  decisions: Decisions;
  upstream?: Upstream;
}

interface ServiceOptions {
  stage: Stage;
  upstreamFor?: (session: () => Client['session']) => Upstream;
  /** Told of telemetry from a client that has no session. */
  onCaller: (clientId: string) => void;
}

/** The decision service. It answers any number of games, of which the stage shows one. */
export class Service implements RouteHandlers {
  readonly #options: ServiceOptions;
  readonly #clients = new LRUCache<string, Client>({ max: MOST_CLIENTS });

  constructor(options: ServiceOptions) {
    this.#options = options;
  }

  async session(request: Request<'session'>) {
    checkGameManifest(request.manifest);
    const client = this.#client(request.client_id);
    client.session = request;
    client.upstream?.reopen();
    await this.#options.stage.show(request, client.telemetry);
    return { a2g: A2G_VERSION, ok: true, manifest_hash: manifestHash(request.manifest) };
  }

  context(request: Request<'context'>) {
    const { client, session, world } = this.#opened(request.client_id);
    const manifest = withContext(session.manifest, request);
    client.session = { ...session, manifest };
    client.upstream?.updateContext(request);
    world?.log.add('The context was updated', { route: 'context', request });
    const { scopes, profiles } = manifest;
    return { ok: true, scopes: Object.keys(scopes).length, profiles: Object.keys(profiles).length };
  }

  async decide(request: Request<'decide'>) {
    const startMs = performance.now();
    const { client, session, world } = this.#opened(request.client_id);
    checkAsk(session.manifest, request);
    const orders = world ? this.#options.stage.ask(request) : [];
    // An order may be cancelled while the upstream service thinks.
    const ordersTo = (id: string) => orders.filter((order) => order.entity.id === id && order.isToBeGiven);

    const entities = request.entities.flatMap((entity) => withoutOrdered(entity, ordersTo(entity.id)) ?? []);
    const upstream =
      client.upstream && entities.length > 0
        ? await client.upstream.decide({ ...request, entities })
        : undefined;

    const made = request.entities.map((entity) => {
      const { id } = entity;
      const [type, given] = [own(session.manifest.entity_types, entity.type) ?? {}, ordersTo(id)];
      const theirs = upstream?.decisions.find((it) => it.id === id);
      const decision = client.decisions.make(entity, type, given, theirs);
      return { id, decision, words: describe(decision, given) };
    });
    const reply = {
      a2g: A2G_VERSION,
      epoch: request.epoch,
      decisions: made.map(({ decision }) => decision),
      latency_ms: Math.round(performance.now() - startMs),
    };
    if (world) {
      for (const { id, words } of made) Object.assign(world.population.find(id) ?? {}, { decision: words });
      if (upstream) world.status.upstream_error = upstream.error;
      world.log.add(made.map(({ id, words }) => `${id}: ${words}`).join(', '), {
        route: 'decide',
        request,
        reply,
        upstream: upstream && { reply: upstream.reply, error: upstream.error },
      });
    }
    return reply;
  }

  report(request: Request<'report'>) {
    const { client, world } = this.#opened(request.client_id);
    const theirs = client.decisions.report(request);
    if (theirs) client.upstream?.tell('report', theirs);
    const { entity_id, status, action, actions = {} } = request;
    const text = `${entity_id}: ${action ?? Object.values(actions).join(' + ')} ${status}`;
    world?.log.add(text, { route: 'report', request });
    return { ok: true };
  }

  /** A game opens its session only once its AI mode is on, so this needs none. */
  telemetry(request: Request<'telemetry'>) {
    const client = this.#client(request.client_id);
    client.telemetry = request;
    client.upstream?.tell('telemetry', request);
    if (client.session) this.#worldOf(client.session)?.list(request);
    else this.#options.onCaller(request.client_id);
    return { ok: true };
  }

  #client(id: string): Client {
    const known = this.#clients.get(id);
    if (known) return known;
    const client: Client = { decisions: new Decisions() };
    client.upstream = this.#options.upstreamFor?.(() => client.session);
    this.#clients.set(id, client);
    return client;
  }

  #opened(id: string) {
    const client = this.#clients.get(id);
    if (!client?.session) throw new GameRefusal('unknown_session', `${id} has no session. POST /v1/session.`);
    return { client, session: client.session, world: this.#worldOf(client.session) };
  }

  /** The world, if it shows this game. One that speaks takes the place of one that has gone silent. */
  #worldOf(session: Request<'session'>): GameWorld | undefined {
    const { stage } = this.#options;
    const isShown = () => stage.world?.status.client_id === session.client_id;
    if (!isShown() && stage.world?.status.silent) void stage.show(session);
    if (!isShown()) return undefined;
    stage.world?.noteActivity();
    return stage.world;
  }
}
