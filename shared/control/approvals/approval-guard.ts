/** Longer than it takes to notice a change and hold back a click that is already on its way. */
export const SETTLING_MS = 700;

/** Keeps a card that has just arrived or moved from being approved by a click or key meant for another. */
export class ApprovalGuard {
  #cards = new Map<string, { place: string | number; sinceMs: number }>();

  /** Call it after each layout, with where each card is: its offset on screen, and whether it has the focus. */
  laidOut(places: Iterable<readonly [key: string, place: string | number]>, nowMs: number): void {
    const before = this.#cards;
    this.#cards = new Map();
    for (const [key, place] of places) {
      const known = before.get(key);
      this.#cards.set(key, known?.place === place ? known : { place, sinceMs: nowMs });
    }
  }

  /** `pressedMs` is when the key or button went down. A key that repeats approves nothing. */
  allows(key: string, pressedMs: number, isRepeat = false): boolean {
    return !isRepeat && pressedMs - (this.#cards.get(key)?.sinceMs ?? Infinity) >= SETTLING_MS;
  }
}
