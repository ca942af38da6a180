import type { Sound } from '#shared/codecs/kinds/sound.ts';

const LEAD_SECONDS = 0.08;
const MAX_BACKLOG_SECONDS = 0.6;

/** Plays frames end to end. What comes while too much is waiting is skipped, so that the sound stays live. */
export class Player {
  readonly #context = new AudioContext();
  #endsAt = 0;

  play({ rateHz, channels }: Sound): void {
    const context = this.#context;
    const length = channels[0]?.length ?? 0;
    if (length === 0 || this.#endsAt > context.currentTime + MAX_BACKLOG_SECONDS) return;
    // The context accepts only some rates, so the buffer takes the context's own and is played faster or slower.
    const buffer = context.createBuffer(channels.length, length, context.sampleRate);
    channels.forEach((samples, index) => buffer.copyToChannel(samples, index));
    const source = new AudioBufferSourceNode(context, { buffer, playbackRate: rateHz / context.sampleRate });
    source.connect(context.destination);
    const startsAt = this.#endsAt > context.currentTime ? this.#endsAt : context.currentTime + LEAD_SECONDS;
    source.start(startsAt);
    this.#endsAt = startsAt + length / rateHz;
  }

  close(): void {
    void this.#context.close();
  }
}
