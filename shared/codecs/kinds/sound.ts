export interface Sound {
  rateHz: number;
  /** From −1 to 1, an array per channel. */
  channels: Float32Array<ArrayBuffer>[];
}

/** The RMS level in dB below full scale; silence is −∞. */
export function levelDb({ channels }: Sound): number {
  const squares = channels.reduce(
    (total, samples) => samples.reduce((sum, sample) => sum + sample ** 2, total),
    0,
  );
  return 10 * Math.log10(squares / Math.max(1, channels.length * (channels[0]?.length ?? 0)));
}
