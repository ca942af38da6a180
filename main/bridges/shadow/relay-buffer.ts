import { LIMITS } from '#shared/base/limits.ts';

/** One channel's frames since a keyframe, which are what a newcomer needs to see its present state. */
export class RelayBuffer<Item extends { isKeyframe: boolean }> {
  items: Item[] = [];
  #groupBytes = 0;

  add(item: Item, bytes: number): void {
    this.items.push(item);
    this.#groupBytes = item.isKeyframe ? bytes : this.#groupBytes + bytes;
  }

  /** Forgets what came before the newest keyframe. Past the limits, it waits for the next. */
  trim(): void {
    const keyframe = this.items.findLastIndex(({ isKeyframe }) => isKeyframe);
    const isTooLong =
      this.items.length - keyframe > LIMITS.videoGroupFrames || this.#groupBytes > LIMITS.videoGroupBytes;
    if (keyframe < 0 || isTooLong) this.items = [];
    else if (keyframe > 0) this.items = this.items.slice(keyframe);
  }
}
