// One camera's MP4, which holds episodes end to end.
import { once } from 'node:events';
import { mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { PassThrough, Writable } from 'node:stream';
import { feedFfmpeg } from '../analysis/exports/ffmpeg.ts';
import { ivfFrame, ivfHeader } from '../analysis/exports/ivf.ts';

/** Each frame comes back as this many pixels a side, for the statistics and to show that none was lost. */
const PROBE_SIDE = 16;
const PROBE_BYTES = 3 * PROBE_SIDE ** 2;
const QUEUED_BYTES = 4 * 1024 * 1024;

/** H.264 has no odd sizes in this pixel format, so a last odd row or column is cut off. */
export const evenSize = (pixels: number) => pixels - (pixels % 2);

function optionsFor(path: string, decoder: string, fps: number): string[] {
  return [
    ...['-noautorotate', '-r', String(fps), '-f', 'ivf', '-c:v', decoder, '-i', 'pipe:0'],
    ...['-vf', 'crop=trunc(iw/2)*2:trunc(ih/2)*2:0:0,scale=out_range=tv,format=yuv420p'],
    // Training reads frames at random, and so wants a keyframe near each.
    ...['-c:v', 'libx264', '-preset', 'veryfast', '-crf', '23', '-g', '2', '-bf', '0'],
    ...['-movflags', '+faststart', '-f', 'mp4', `file:${path}`],
    ...['-vf', `scale=${PROBE_SIDE}:${PROBE_SIDE}:flags=neighbor,format=rgb24`, '-f', 'rawvideo', 'pipe:1'],
  ];
}

export class VideoFile {
  readonly decoder: string;
  frames = 0;
  readonly #path: string;
  readonly #input = new PassThrough({ highWaterMark: QUEUED_BYTES });
  readonly #ended: Promise<void>;
  readonly #stopping = new AbortController();
  /** The episodes whose frames have not all come back. */
  readonly #awaited: { probes: Uint8Array; filled: number; onProbed(colours: Float32Array[]): void }[] = [];

  constructor(ffmpeg: string, path: string, decoder: string, fps: number, signal: AbortSignal) {
    [this.#path, this.decoder] = [path, decoder];
    mkdirSync(dirname(path), { recursive: true });
    const output = new Writable({
      write: (chunk: Buffer, _, done) => {
        this.#take(chunk);
        done();
      },
    });
    const stopped = AbortSignal.any([signal, this.#stopping.signal]);
    this.#ended = feedFfmpeg(ffmpeg, optionsFor(path, decoder, fps), this.#input, stopped, output);
    this.#ended.catch(() => undefined);
    this.#input.on('error', () => undefined).write(ivfHeader('MJPG'));
  }

  get bytes(): number {
    return statSync(this.#path, { throwIfNoEntry: false })?.size ?? 0;
  }

  /** `onProbed` gets a sample of the episode's reds, greens and blues from 0 to 1, by the time that `finish` resolves. */
  async add(
    files: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
    count: number,
    onFrame: () => void,
    onProbed: (colours: Float32Array[]) => void,
  ): Promise<void> {
    this.#awaited.push({ probes: new Uint8Array(count * PROBE_BYTES), filled: 0, onProbed });
    for await (const file of files) {
      if (this.#input.destroyed) await this.#ended;
      if (!this.#input.write(ivfFrame(file, this.frames++)))
        await once(this.#input, 'drain').catch(() => this.#ended);
      onFrame();
    }
  }

  async finish(): Promise<void> {
    this.#input.end();
    await this.#ended;
    if (this.#awaited.length > 0) throw new Error('ffmpeg could not decode one of its pictures.');
  }

  /** Resolves once ffmpeg has gone. */
  async abandon(): Promise<void> {
    this.#stopping.abort();
    this.#input.destroy();
    await this.#ended.catch(() => undefined);
  }

  #take(chunk: Buffer): void {
    for (let at = 0, [episode] = this.#awaited; episode && at < chunk.length; [episode] = this.#awaited) {
      const { probes } = episode;
      const count = chunk.copy(probes, episode.filled, at);
      [at, episode.filled] = [at + count, episode.filled + count];
      if (episode.filled < probes.length) return;
      const colourAt = (colour: number) =>
        new Float32Array(probes.length / 3).map((_, pixel) => (probes[3 * pixel + colour] ?? 0) / 255);
      this.#awaited.shift()?.onProbed([0, 1, 2].map(colourAt));
    }
  }
}
