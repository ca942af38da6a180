import type { SecureContext } from 'node:tls';
import { setMaxListeners } from 'node:events';
import { createServer } from 'node:http';
import type { WorldAddress } from '#shared/api/link.ts';
import { declined, ProblemError } from '#shared/base/problem.ts';
import { addressProblem, cleartextProblem } from '../../awp/link/address.ts';
import { secureContextFor } from '../../awp/link/secure-context.ts';
import { isForeign, listenOnLoopback, LOOPBACK } from '../../system/loopback.ts';
import { bearersOf, refuseUpgrade } from '../../system/upgrade-request.ts';
import { secretsOf } from './agent-secrets.ts';
import type { AgentOwner } from './agent-state.ts';
import { ConnectionLog } from './connection-log.ts';
import { ControlRelay } from './control-relay.ts';
import { joinLegs, type Upgrade } from './handshake.ts';
import type { Relay } from './relay.ts';
import { Roster } from './roster.ts';
import { SpanIntake, type IntakeOptions } from './span-intake.ts';
import { StreamRelay } from './stream-relay.ts';
import { StreamRoutes } from './stream-routes.ts';
import type { TappedAgent } from './tapped-agent.ts';

interface TapOptions extends AgentOwner {
  world: WorldAddress;
  /** 0 picks a free one. */
  port: number;
  /** With this it also receives OpenTelemetry. */
  otlp?: IntakeOptions;
}

/** Listens on loopback, and relays each agent that connects to one world. */
export class Tap {
  /** Where an agent sends OTLP. */
  otlpUrl: string | undefined;
  readonly #intake: SpanIntake | undefined;
  readonly #server = createServer((request, response) =>
    response.writeHead(isForeign(request) ? 403 : 426).end(),
  );
  readonly #world: WorldAddress;
  readonly #secureContext: SecureContext | undefined;
  readonly #roster: Roster;
  readonly #routes: StreamRoutes;
  readonly #relays = new Set<Relay>();
  readonly #life = new AbortController();
  #url = '';
  #connections = 0;
  #closing: Promise<void> | undefined;

  /** The world is not dialled until an agent connects. */
  static async start(options: TapOptions): Promise<Tap> {
    const { world, port } = options;
    const problem = addressProblem(world, undefined);
    if (problem) throw new ProblemError(problem);
    const tap = new Tap(options, /^wss:/i.test(world.url) ? await secureContextFor(world) : undefined);
    try {
      await tap.#listen(port);
      tap.otlpUrl = await tap.#intake?.listen();
    } catch (error) {
      await tap.close();
      throw error;
    }
    return tap;
  }

  private constructor(options: TapOptions, secureContext: SecureContext | undefined) {
    this.#world = options.world;
    this.#secureContext = secureContext;
    const intake = (this.#intake = options.otlp && new SpanIntake(options.otlp));
    this.#roster = new Roster({
      onAgent: options.onAgent,
      onChange(agent) {
        intake?.follow(agent);
        options.onChange?.(agent);
      },
      onSubmit: (agent, actionId) => intake?.noteSubmit(agent, actionId),
    });
    this.#routes = new StreamRoutes(options.world);
    setMaxListeners(0, this.#life.signal);
    this.#server.on('upgrade', (request, socket, head) => this.#upgrade({ request, socket, head }));
  }

  /** What an agent dials in place of the world's address. */
  get url(): string {
    return this.#url;
  }

  get agents(): readonly TappedAgent[] {
    return this.#roster.agents;
  }

  /** Closes every connection with 1001. Nothing is recorded once it has resolved. */
  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  async #listen(port: number): Promise<void> {
    this.#url = `ws://${await listenOnLoopback(this.#server, port)}`;
    const { hostname, port: worldPort } = new URL(this.#world.url);
    if (worldPort !== new URL(this.#url).port || ![LOOPBACK, 'localhost', '0.0.0.0'].includes(hostname))
      return;
    throw declined('The tap would relay to itself', { advice: 'Give it a port other than the world’s.' });
  }

  #upgrade(upgrade: Upgrade): void {
    const { request, socket } = upgrade;
    const [, path = '', query = ''] = /^([^?]*)\??(.*)$/s.exec(request.url ?? '') ?? [];
    const isControl = path === '/' || path === new URL(this.#world.url).pathname;
    const target = isControl ? this.#world.url : this.#routes.find(path);
    if (isForeign(request) || target === undefined) {
      refuseUpgrade(socket, isForeign(request) ? 403 : 404);
      return;
    }
    const url = new URL(target);
    if (query) url.search = url.search ? `${url.search}&${query}` : query;
    const secrets = secretsOf(request, query);
    const roster = this.#roster;
    const startLog = () => {
      const holder = isControl ? undefined : roster.holderOf(bearersOf(request)[0]);
      const log = new ConnectionLog({
        id: ++this.#connections,
        carries: isControl ? 'control' : 'stream',
        url: target,
        parent: holder?.control?.log.id,
        secrets,
        adopt: (name) => roster.forSessionless(name),
      });
      if (holder) log.assign(holder);
      return log;
    };
    const mayLeak = query !== '' || secrets.some(({ isCertain }) => isCertain);
    const objection = mayLeak ? cleartextProblem({ ...this.#world, url: target }) : undefined;
    joinLegs(
      upgrade,
      { url, secureContext: this.#secureContext, startLog, objection, signal: this.#life.signal },
      (legs, log) => {
        const tapHost = request.headers.host ?? LOOPBACK;
        const relay = isControl
          ? new ControlRelay(legs, log, { roster, routes: this.#routes, tapHost })
          : new StreamRelay(legs, log);
        this.#relays.add(relay);
        void relay.closed.then(() => this.#relays.delete(relay));
      },
    );
  }

  async #close(): Promise<void> {
    this.#server.close();
    this.#server.closeAllConnections();
    this.#life.abort();
    await Promise.all([...this.#relays].map((relay) => relay.close()));
    await this.#intake?.close();
    for (const agent of this.#roster.agents) agent.end();
  }
}
