import { noise } from '../sim/noise.ts';
import { STEPS_PER_SECOND, type DepotState } from '../sim/state.ts';

export const SAMPLE_RATE_HZ = 24_000;
const SAMPLES_PER_STEP = SAMPLE_RATE_HZ / STEPS_PER_SECOND;
const HISS_LEVEL = 0.004;

/** Mono 16-bit samples of the latest steps; of one step at least, so that no frame is empty. */
export function listen({ sound, seed, step }: DepotState, steps: number): Uint8Array {
  const heard = sound.length > 0 ? sound.slice(-Math.max(1, steps)) : [[]];
  const samples = new Int16Array(heard.length * SAMPLES_PER_STEP);
  heard.forEach((tones, index) => {
    for (let sample = 0; sample < SAMPLES_PER_STEP; sample++) {
      let value = HISS_LEVEL * (2 * noise(seed, step - heard.length + index, sample) - 1);
      for (const { hz, cycles, level } of tones)
        value += level * Math.sin(2 * Math.PI * (cycles + (hz * sample) / SAMPLE_RATE_HZ));
      samples[index * SAMPLES_PER_STEP + sample] = Math.round(0x7fff * Math.max(-1, Math.min(1, value)));
    }
  });
  return new Uint8Array(samples.buffer);
}
