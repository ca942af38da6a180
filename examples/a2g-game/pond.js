// The game itself: its animals, their rules and their native behaviour. It knows nothing of HTTP.

/**
 * @typedef {[x: number, y: number]} Point
 * @typedef {{ id: string, type: 'duck' | 'heron' | 'bread', position: Point, hunger: number, state: string }} Animal
 * @typedef {{ action?: string, slots?: Record<string, string> }} Choice
 */

const TIMING = { refresh_ms: 1000, decision_ttl_ms: 5000 };

export const MANIFEST = {
  world: 'A round pond, 10 m in radius. Bread is thrown in now and then.',
  world_fields: { bread: 'number' },
  entity_types: {
    duck: {
      fields: { hunger: 'number', heron_distance: 'number' },
      actions: {
        paddle: 'Circle the pond.',
        feed: 'Swim to the bread and eat it.',
        hide: 'Swim to the reeds in the north-west.',
        rest: 'Float where it is.',
      },
      ...TIMING,
    },
    heron: {
      fields: { hunger: 'number' },
      decisions: {
        legs: { actions: { stand: 'Stand still.', stalk: 'Wade towards the nearest duck.' } },
        voice: { actions: { hush: 'Keep quiet.', croak: 'Call out.' } },
      },
      ...TIMING,
    },
    bread: { actions: {} },
  },
};

/** @type {Point} */
const REEDS = [-7, -6];
const BREAD_PERIOD_S = 12;
const REACH = 0.5;

/** @type {(a: Point, b: Point) => number} */
const distance = ([ax, ay], [bx, by]) => Math.hypot(ax - bx, ay - by);
/** @type {(angle: number, radius: number) => Point} */
const around = (angle, radius) => [radius * Math.cos(angle), radius * Math.sin(angle)];
/** @type {(id: string, type: Animal['type'], position: Point, hunger?: number) => Animal} */
const create = (id, type, position, hunger = 0) => ({ id, type, position, hunger, state: 'floating' });

/**
 * Returns whether it has arrived.
 * @param {Animal} animal
 * @param {Point} target
 * @param {number} stride
 */
function approach(animal, target, stride) {
  const [[x, y], gap] = [animal.position, distance(animal.position, target)];
  if (gap < REACH) return true;
  animal.position = [x + ((target[0] - x) * stride) / gap, y + ((target[1] - y) * stride) / gap];
  return false;
}

export class Pond {
  #heron = create('heron', 'heron', [9, 3], 0.5);
  #ducks = [1, 2, 3].map((n) => create(`duck-${n}`, 'duck', around(2.1 * n, 7), 0.15 * n));
  /** @type {Animal | undefined} */
  #bread;
  #seconds = 0;
  #loaves = 0;

  get animals() {
    return [...this.#ducks, this.#heron, ...(this.#bread ? [this.#bread] : [])];
  }

  get world() {
    return { bread: this.#bread ? 1 : 0 };
  }

  /** @param {Animal} animal */
  observe({ type, hunger, position }) {
    if (type === 'bread') return {};
    return type === 'duck'
      ? { hunger, heron_distance: distance(position, this.#heron.position) }
      : { hunger };
  }

  /** @param {Animal} animal */
  legalActions({ type }) {
    if (type === 'bread') return undefined;
    if (type === 'heron') return { legs: ['stand', 'stalk'], voice: ['hush', 'croak'] };
    return ['paddle', ...(this.#bread ? ['feed'] : []), 'hide', 'rest'];
  }

  /**
   * @param {number} seconds
   * @param {(animal: Animal) => (Choice & { isBlocked?: boolean }) | undefined} decisionFor
   */
  step(seconds, decisionFor) {
    this.#seconds += seconds;
    if (!this.#bread && this.#seconds > (this.#loaves + 0.5) * BREAD_PERIOD_S)
      this.#bread = create(`bread-${++this.#loaves}`, 'bread', around(2.4 * this.#loaves, 3));

    for (const duck of this.#ducks) {
      const decision = decisionFor(duck);
      duck.hunger = Math.min(1, duck.hunger + seconds / 60);
      duck.state = decision?.action ?? (this.#bread && duck.hunger > 0.6 ? 'feed' : 'paddle');
      if (!this.#swim(duck, seconds) && decision) decision.isBlocked = true;
    }

    const heron = this.#heron;
    const { legs = 'stand', voice = 'hush' } = decisionFor(heron)?.slots ?? {};
    const [prey] = this.#ducks
      .map(({ position }) => position)
      .sort((a, b) => distance(a, heron.position) - distance(b, heron.position));
    if (legs === 'stalk' && prey) approach(heron, prey, seconds);
    heron.state = `${legs}, ${voice}`;
  }

  /**
   * Returns whether the duck could do what it is at.
   * @param {Animal} duck
   * @param {number} seconds
   */
  #swim(duck, seconds) {
    const [x, y] = duck.position;
    if (duck.state === 'paddle') approach(duck, around(Math.atan2(y, x) + 0.3, 7), 1.5 * seconds);
    if (duck.state === 'hide') approach(duck, REEDS, 3 * seconds);
    if (duck.state !== 'feed') return true;
    if (!this.#bread) return duck.hunger < 0.1;
    if (approach(duck, this.#bread.position, 2.5 * seconds)) [duck.hunger, this.#bread] = [0, undefined];
    return true;
  }
}
