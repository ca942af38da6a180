import { isSentBy } from '#shared/awp/methods.ts';
import { valueAt } from '#shared/base/json.ts';
import type { Entry } from '#shared/data/records.ts';

type Side = 'agent' | 'world';

/** The words of the reference worlds. They count only until the log has shown what its own mean. */
const USUAL_LABELS = new Map<unknown, Side>([
  ['agent', 'agent'],
  ['in', 'agent'],
  ['world', 'world'],
  ['out', 'world'],
]);

const otherThan = (side: Side): Side => (side === 'agent' ? 'world' : 'agent');
const isPong = (body: Record<string, unknown>) => valueAt(body, ['result', 'origin_ns']) !== undefined;

/** Only `ping` goes both ways, so an agent answers nothing else. */
function sideShownBy(body: Record<string, unknown>): Side | undefined {
  const { method } = body;
  if (typeof method !== 'string') return 'result' in body && !isPong(body) ? 'world' : undefined;
  const type = 'id' in body ? 'request' : 'notification';
  const [only, other] = (['agent', 'world'] as const).filter((side) => isSentBy(side, type, method));
  return other ? undefined : only;
}

/** Tells who sent each record of an audit log. AWP leaves the values of `direction` open, so the bodies teach them. */
export class Senders {
  readonly #sides = new Map<string, Side>();
  readonly #learned = new Set<Side>();
  #lastPinger: Side = 'agent';

  of(direction: unknown, body: Record<string, unknown>): Entry['author'] {
    if (direction === 'approver' || (body.method === 'safety.approval.respond' && direction !== 'agent'))
      return 'approver';
    const label = typeof direction === 'string' ? direction : JSON.stringify(direction);
    const known = this.#sides.get(label);
    // Once labels tell the sides apart they decide, so that a message from the wrong side is found out.
    if (known && this.#learned.size > 1) return known;

    const shown = sideShownBy(body);
    if (shown && !known) {
      this.#sides.set(label, shown);
      this.#learned.add(shown);
    }
    if (shown) return shown;
    const usual = USUAL_LABELS.get(direction);
    if (body.method === 'ping') return (this.#lastPinger = known ?? usual ?? this.#unlabelledSide ?? 'agent');
    if (usual) return known ?? usual;
    return isPong(body) ? otherThan(this.#lastPinger) : 'method' in body ? (known ?? 'world') : 'world';
  }

  get #unlabelledSide(): Side | undefined {
    const [only, other] = this.#learned;
    return only && !other ? otherThan(only) : undefined;
  }
}
