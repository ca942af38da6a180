// The game's side of Agent2Game 0.1. Whatever goes wrong here, the animals carry on natively.
import { randomUUID } from 'node:crypto';
import { MANIFEST } from './pond.js';

/**
 * @import { Animal, Choice, Pond } from './pond.js'
 * @typedef {Choice & { decision_id: string, endsMs: number, isBlocked?: boolean }} Standing
 * @typedef {{ id: string, source: string, decision_id: string, ttl_ms: number, action?: string,
 *   slots?: Record<string, { action?: string }> }} Decision
 */

const [DECIDE_TIMEOUT_MS, OTHER_TIMEOUT_MS] = [4000, 2000];
/** It would rise at a change of mode or scene, and this game has neither. */
const EPOCH = 0;

/**
 * What a decision chose of what was offered.
 * @param {Decision} decision
 * @param {ReturnType<Pond['legalActions']>} legal
 * @returns {Choice | undefined}
 */
function choiceIn({ source, action = '', slots = {} }, legal = []) {
  if (source !== 'AI') return undefined;
  if (Array.isArray(legal)) return legal.includes(action) ? { action } : undefined;
  const chosen = Object.entries(legal).flatMap(([slot, offered]) =>
    offered.filter((name) => name === slots[slot]?.action).map((name) => /** @type {const} */ ([slot, name])),
  );
  return chosen.length > 0 ? { slots: Object.fromEntries(chosen) } : undefined;
}

export class Client {
  #id = `pond-${randomUUID().slice(0, 6)}`;
  /** @type {Map<string, Standing>} */
  #standing = new Map();
  #hasSession = false;
  #isForbidden = false;
  #url;
  #pond;

  /**
   * @param {URL} url
   * @param {Pond} pond
   */
  constructor(url, pond) {
    this.#url = url;
    this.#pond = pond;
  }

  /** @param {Animal} animal */
  decisionFor({ id }) {
    return this.#standing.get(id);
  }

  reportEnded() {
    for (const [id, { endsMs, isBlocked }] of this.#standing)
      if (isBlocked) this.#end(id, 'blocked');
      else if (performance.now() > endsMs) this.#end(id, 'expired');
  }

  async sendTelemetry() {
    const entities = this.#pond.animals.map((animal) => {
      const { id, type, state, position } = animal;
      return { id, type, state, position, fields: this.#pond.observe(animal) };
    });
    const { world } = this.#pond;
    await this.#post('telemetry', { mode: 'ai', paused: false, scene: 'pond', world, entities });
  }

  async ask() {
    const session = { a2g: '0.1', game: 'Pond', engine: 'Node.js', manifest: MANIFEST };
    this.#hasSession ||= (await this.#post('session', session)) !== undefined;
    if (!this.#hasSession) return;

    const entities = this.#pond.animals.flatMap((animal) => {
      const [{ id, type, position }, legal_actions] = [animal, this.#pond.legalActions(animal)];
      return legal_actions
        ? { id, type, position, legal_actions, observation: this.#pond.observe(animal) }
        : [];
    });
    const reply = /** @type {{ epoch: number, decisions: Decision[] } | undefined} */ (
      await this.#post('decide', { epoch: EPOCH, world: this.#pond.world, entities })
    );
    for (const { id, legal_actions } of entities) {
      // Every reply ends the standing decision, even one that brings no other.
      this.#end(id, 'executed');
      const decision = reply?.epoch === EPOCH ? reply.decisions.find((each) => each.id === id) : undefined;
      const choice = decision && choiceIn(decision, legal_actions);
      if (!choice) continue;
      const { decision_id, ttl_ms } = decision;
      this.#standing.set(id, { ...choice, decision_id, endsMs: performance.now() + ttl_ms });
    }
  }

  /**
   * @param {string} entity_id
   * @param {'executed' | 'blocked' | 'expired'} status
   */
  #end(entity_id, status) {
    const standing = this.#standing.get(entity_id);
    if (!standing) return;
    this.#standing.delete(entity_id);
    const { decision_id, action, slots } = standing;
    console.log(`${entity_id} ${action ?? Object.values(slots ?? {}).join('+')} ${status}`);
    void this.#post('report', { entity_id, decision_id, status, action, actions: slots });
  }

  /**
   * @param {string} route
   * @param {object} body
   * @returns {Promise<unknown>} The reply, or nothing after any failure.
   */
  async #post(route, body) {
    if (this.#isForbidden) return undefined;
    try {
      const response = await fetch(new URL(`/v1/${route}`, this.#url), {
        method: 'POST',
        headers: { 'Content-Type': 'application/json' },
        body: JSON.stringify({ client_id: this.#id, ...body }),
        signal: AbortSignal.timeout(route === 'decide' ? DECIDE_TIMEOUT_MS : OTHER_TIMEOUT_MS),
      });
      const reply = await response.json();
      if (response.ok) return reply;
      console.error(`/v1/${route} was refused: ${JSON.stringify(reply)}`);
      this.#isForbidden = response.status === 403;
      if (response.status === 401 || response.status === 409) this.#hasSession = false;
    } catch {
      // No service is there, which a game has to live with.
    }
    return undefined;
  }
}
