import type { FrameHeader } from '#shared/awp/frames.ts';
import type { ChannelGrant } from '#shared/awp/schemas/common.ts';

/**
 * The world's current tick, and which per-tick channels have yet to show it. Results and frames travel on
 * different connections, and only frames tell of another session's advance or reset (AWP-TIM-003).
 */
export class TickTracker {
  /** The tick is world state: a reset or restore can move it back (AWP-TIM-013). */
  tick = 0;
  #perTick: ChannelGrant[] = [];
  readonly #frameTicks = new Map<number, number>();
  #newestFrameTick: number | undefined;

  get awaitedChannels(): string[] {
    return this.#perTick
      .filter(({ channel_id }) => this.#frameTicks.get(channel_id) !== this.tick)
      .map(({ channel }) => channel);
  }

  get hasAllFrames(): boolean {
    return this.awaitedChannels.length === 0;
  }

  /** After an open or a resume, every per-tick channel delivers the current tick afresh (AWP-TIM-009). */
  restart(tick: number): void {
    this.tick = tick;
    this.#frameTicks.clear();
    this.#newestFrameTick = undefined;
  }

  regrant(observed: ChannelGrant[]): void {
    this.#perTick = observed.filter(({ rate_hz }) => rate_hz === null);
  }

  forget(channelId: number): void {
    this.#frameTicks.delete(channelId);
  }

  onFrame({ channel_id, tick }: FrameHeader): void {
    // A world that leaves out the tick (AWP-OBS-002) is shown as stalled on that channel.
    if (tick === undefined) return;
    const hasJumpedBack = tick < (this.#frameTicks.get(channel_id) ?? 0);
    if (tick > this.tick || hasJumpedBack) this.tick = tick;
    this.#frameTicks.set(channel_id, tick);
    this.#newestFrameTick = tick;
  }

  /** What the control connection said before a reset is void, and the frames after it may be here already. */
  onResetting(): void {
    this.tick = this.#newestFrameTick ?? this.tick;
  }
}
