import type { GameAxes } from '#shared/api/a2g.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { GAME_CHANNELS, orderKindsOf, type GameStatus, type OrderKind } from '#shared/awp/game-extension.ts';
import { RequestError } from '../../awp/host/refusal.ts';
import type { WorldNotice, Intent, World } from '../../awp/host/world.ts';
import { ExchangeLog } from './exchange-log.ts';
import { legalIn, own } from './game-manifest.ts';
import { DEFAULT_TTL_MS, type AskedEntity, type GameManifest, type Request } from './messages.ts';
import { failure, Order } from './order.ts';
import { flatFields, mergeFields, Population, type GameEntity } from './population.ts';
import { fieldsById, sceneGraph } from './scene.ts';
import { FRAME } from './world-manifest.ts';

export interface GameWorldOptions {
  axes: GameAxes;
  silenceMs: number;
  nowNs: () => number;
}

/** A stretch of the game in which orders hold. */
interface OrderPeriod {
  endedBy?: string;
}

const json = (value: object) => Buffer.from(JSON.stringify(value));
const refused = (detail: string) => new RequestError('AWP_PARAMS_INVALID', detail);

/** A game, as the host sees it. The game runs by itself, so a step only takes note of time. */
export class GameWorld implements World {
  readonly manifest: World['manifest'];
  readonly frameTree = { frames: [{ id: FRAME, parent: null }] };
  readonly stepsPerSecond = 20;
  readonly stepsPerTick = 1;
  readonly sensors: World['sensors'];
  readonly log = new ExchangeLog();
  readonly population = new Population((happening) => this.#happenings.push(happening));
  status: GameStatus = { client_id: '', silent: false };

  readonly #options: GameWorldOptions;
  readonly #kinds: Map<string, OrderKind>;
  readonly #vetted = new WeakMap<Intent, { entity: GameEntity; kind: OrderKind; era: OrderPeriod }>();
  #types: GameManifest['entity_types'] = {};
  #fields: Record<string, unknown> = {};
  #orders: Order[] = [];
  #era: OrderPeriod = {};
  #happenings: WorldNotice[] = [];
  /** Set only while the host starts the orders that an ask makes due. */
  #asked: AskedEntity[] = [];
  #heardNs = 0;

  constructor(manifest: World['manifest'], options: GameWorldOptions) {
    this.manifest = manifest;
    this.#options = options;
    this.#kinds = orderKindsOf(manifest);
    const kinds = new Map<string, [string, OrderKind][]>();
    for (const entry of this.#kinds)
      kinds.set(entry[1].entity_type, [...(kinds.get(entry[1].entity_type) ?? []), entry]);
    // What a silent game last said must not pass for the present.
    const whileHeard = (read: () => object) => ({
      sample: () => (this.status.silent ? undefined : json(read())),
    });
    this.sensors = {
      [GAME_CHANNELS.scene]: whileHeard(() => {
        const steered = new Set(this.#orders.map(({ entity }) => entity));
        return sceneGraph(this.population.all, { axes: options.axes, kinds, steered });
      }),
      [GAME_CHANNELS.fields]: whileHeard(() => ({
        ...fieldsById(this.population.all),
        world: this.#fields,
      })),
      [GAME_CHANNELS.status]: { sample: () => json(this.status) },
      [GAME_CHANNELS.exchanges]: { recall: (steps) => this.log.recall(steps) },
    };
  }

  /** A session may mean that the game has started over, so no order outlasts one. */
  follow({ client_id, manifest }: Request<'session'>): void {
    if (this.status.client_id) this.voidOrders('the game opened a new session');
    if (client_id !== this.status.client_id) this.population.clear();
    this.status = { client_id, silent: false };
    this.#types = manifest.entity_types;
    this.#fields = {};
    this.noteActivity();
  }

  noteActivity(): void {
    this.#heardNs = this.#options.nowNs();
    this.status.silent = false;
  }

  list({ mode, paused, scene, scope, last_error, world = {}, entities }: Request<'telemetry'>): void {
    const before = this.status;
    // Both raise the epoch, which only the next ask would show.
    if (mode === 'native' && before.mode !== 'native') this.voidOrders('the game went native');
    else if (scene !== undefined && scene !== (before.scene ?? scene)) this.voidOrders('the scene changed');
    this.status = { ...before, mode, paused, scene, scope, last_error };
    this.#fields = mergeFields(this.#fields, world);
    this.population.list(entities, this.#options.nowNs());
  }

  /** Returns the orders to answer with. `beginDue` has the host start those that were waiting for this ask. */
  ask({ epoch, world, scope_state = {}, entities }: Request<'decide'>, beginDue: () => void): Order[] {
    if (epoch !== (this.status.epoch ?? epoch)) this.voidOrders('the game’s epoch changed');
    this.status = { ...this.status, epoch, mode: 'ai' };
    this.#fields = mergeFields(this.#fields, flatFields({ ...scope_state, ...world }));
    const ordersTo = ({ id }: AskedEntity) =>
      this.#orders.filter(({ entity }) => entity === this.population.find(id));
    for (const asked of entities) {
      const { id, trigger, legal_actions } = asked;
      this.population.ask(asked, this.#options.nowNs());
      if (trigger) this.#happenings.push({ event: 'x-awpstudio.trigger', detail: { entity: id, trigger } });
      for (const order of ordersTo(asked)) order.noteAsk(legal_actions);
    }
    this.#asked = entities;
    beginDue();
    this.#asked = [];
    return entities.flatMap(ordersTo).filter((order) => order.isToBeGiven);
  }

  /** Ends every order, also those that still wait. `cause` completes “It is void, since …”. */
  voidOrders(cause: string): void {
    this.#era.endedBy = cause;
    this.#era = {};
    for (const order of this.#orders) order.fail(voided(cause));
    for (const entity of this.population.all)
      Object.assign(entity, { legal: undefined, decision: undefined });
    // The epoch that comes next belongs to the orders that come next.
    this.status.epoch = undefined;
    this.#happenings.push({ event: 'x-awpstudio.orders_voided', detail: { cause } });
  }

  validate(intent: Intent): void {
    const [id, kind] = [this.laneOf(intent), this.#kinds.get(intent.type)];
    const entity = this.population.find(id);
    if (this.status.silent) throw new RequestError('AWP_BUSY', 'The game has gone silent.');
    if (this.status.mode === 'native')
      throw new RequestError('AWP_BUSY', 'The game is in native mode, where it asks for no decisions.');
    if (!entity) throw refused(`The game has no entity ${id}.`);
    if (entity.type !== kind?.entity_type) throw refused(`${id} has the type ${entity.type}.`);
    if (entity.legal && !legalIn(entity.legal, kind.slot).includes(kind.action))
      throw refused(`${kind.action} was not legal for ${id} when the game last asked.`);
    this.#vetted.set(intent, { entity, kind, era: this.#era });
  }

  laneOf({ params }: Intent): string {
    return String(params.entity);
  }

  isDue(intent: Intent): boolean {
    const { entity, kind, era } = this.#termsOf(intent);
    if (era.endedBy) throw voided(era.endedBy);
    if (!this.#isPresent(entity))
      throw failure('entity_gone', `${entity.id} left before the game asked about it.`);
    const asked = this.#asked.find(({ id }) => id === entity.id);
    if (asked && !legalIn(asked.legal_actions, kind.slot).includes(kind.action))
      throw failure('not_legal', `${kind.action} was no longer legal when the game asked.`);
    return asked !== undefined;
  }

  /** A held order has no end to be a fraction of. */
  hasProgress({ params }: Intent): boolean {
    return params.hold !== true;
  }

  start(intent: Intent): Order {
    const { entity, kind } = this.#termsOf(intent);
    const order = new Order(entity, kind, intent.params.hold === true, this.#options.nowNs);
    this.#orders.push(order);
    return order;
  }

  step(): WorldNotice[] {
    const { nowNs, silenceMs } = this.#options;
    if (!this.status.silent && nowNs() - this.#heardNs > silenceMs * NS_PER_MS) {
      this.status.silent = true;
      this.voidOrders('the game went silent');
    }
    if (!this.status.paused)
      this.population.forgetUnheard(this.#heardNs, (name) => {
        const { refresh_ms = 0, decision_ttl_ms = DEFAULT_TTL_MS } = own(this.#types, name) ?? {};
        return Math.max(2 * refresh_ms, decision_ttl_ms, silenceMs);
      });
    this.#orders = this.#orders.filter((order) => !order.isOver);
    for (const order of this.#orders) if (!this.#isPresent(order.entity)) order.noteGone();
    this.log.step();
    return this.#happenings.splice(0);
  }

  /** Each order answers for itself. */
  isSettled(): boolean {
    return true;
  }

  halt(): void {
    for (const order of this.#orders) order.fail(voided('the world halted'));
  }

  #isPresent(entity: GameEntity): boolean {
    return this.population.find(entity.id) === entity;
  }

  #termsOf(intent: Intent) {
    const terms = this.#vetted.get(intent);
    if (!terms) throw new Error(`${intent.type} was never vetted`);
    return terms;
  }
}

const voided = (cause: string) => failure('voided', `It is void, since ${cause}.`);
