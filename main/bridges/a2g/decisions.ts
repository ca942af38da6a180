// Turning orders and an upstream service's answers into decisions, and reports back into both.
import { LRUCache } from 'lru-cache';
import { newId } from '../../system/secrets.ts';
import { actionsOf, own } from './game-manifest.ts';
import { DEFAULT_TTL_MS } from './messages.ts';
import type { AskedEntity, Decision, EntityType, Request, SlotDecision } from './messages.ts';
import type { Order } from './order.ts';

const MOST_UNREPORTED = 4096;
const NO_ORDER = { code: 'unavailable', reason: 'No order stands for it in AWP Studio.' } as const;

interface Issued {
  entityId: string;
  orders: Order[];
  /** The upstream decision that filled its other slots. */
  upstream?: { decisionId: string; slots: string[] };
}

/** What is left of an entity for the upstream service to decide. */
export function withoutOrdered(entity: AskedEntity, orders: Order[]): AskedEntity | undefined {
  if (orders.length === 0) return entity;
  if (Array.isArray(entity.legal_actions)) return undefined;
  const free = Object.entries(entity.legal_actions).filter(
    ([slot]) => !orders.some(({ kind }) => kind.slot === slot),
  );
  return free.length > 0 ? { ...entity, legal_actions: Object.fromEntries(free) } : undefined;
}

/** A decision in a few words, with who made it. */
export function describe(decision: Decision, orders: Order[]): string {
  if (decision.source === 'FALLBACK') return 'native';
  const by = (slot?: string) => (orders.some(({ kind }) => kind.slot === slot) ? 'order' : 'upstream');
  if (decision.action !== undefined) return `${decision.action} (${by()})`;
  return Object.entries(decision.slots ?? {})
    .flatMap(([slot, pick]) => ('action' in pick ? `${pick.action} (${by(slot)})` : []))
    .join(' + ');
}

/** The decisions that carry orders, until they are reported. */
export class Decisions {
  readonly #issued = new LRUCache<string, Issued>({ max: MOST_UNREPORTED });
  /** Tells our ids from those of the upstream service, which may be another bridge. */
  readonly #prefix = newId('order');
  #count = 0;

  /** A held order gets a new id each time, since every answer ends the decision before it. */
  make(entity: AskedEntity, type: EntityType, orders: Order[], upstream: Decision | undefined): Decision {
    const { id, legal_actions } = entity;
    const [first] = orders;
    if (!first) return upstream ?? { id, source: 'FALLBACK', ...NO_ORDER };

    const theirs = upstream?.source === 'AI' ? upstream : undefined;
    const ttl_ms = Math.min(type.decision_ttl_ms ?? DEFAULT_TTL_MS, theirs?.ttl_ms ?? Infinity);
    const decision_id = `${this.#prefix}-${++this.#count}`;
    const common = { id, source: 'AI', decision_id, ttl_ms } as const;
    for (const order of orders) order.give(decision_id, ttl_ms);
    const pickOf = ({ kind: { slot, action } }: Order) => ({
      action,
      label: actionsOf(type).find((it) => it.slot === slot && it.action === action)?.label,
    });
    const orderFor = (slot: string) => orders.find(({ kind }) => kind.slot === slot);
    const slots = Array.isArray(legal_actions) ? [] : Object.keys(legal_actions);
    this.#issued.set(decision_id, {
      entityId: id,
      orders,
      upstream: theirs && { decisionId: theirs.decision_id, slots: slots.filter((slot) => !orderFor(slot)) },
    });
    if (slots.length === 0) return { ...common, ...pickOf(first) };
    const picks = slots.map((slot): [string, SlotDecision] => {
      const order = orderFor(slot);
      return [slot, order ? pickOf(order) : (own(theirs?.slots, slot) ?? NO_ORDER)];
    });
    return { ...common, slots: Object.fromEntries(picks) };
  }

  /** Hands a report to its orders, and returns the part of it that is the upstream service's. */
  report(report: Request<'report'>): Request<'report'> | undefined {
    if (!report.decision_id.startsWith(this.#prefix)) return report;
    const issued = this.#issued.get(report.decision_id);
    if (issued?.entityId !== report.entity_id) return undefined;
    this.#issued.delete(report.decision_id);
    const { orders, upstream } = issued;
    for (const order of orders) order.report(report);
    const theirs = Object.entries(report.actions ?? {}).filter(([slot]) => upstream?.slots.includes(slot));
    return upstream && theirs.length > 0
      ? { ...report, decision_id: upstream.decisionId, actions: Object.fromEntries(theirs) }
      : undefined;
  }
}
