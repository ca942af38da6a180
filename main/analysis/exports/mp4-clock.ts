/** Frames with one stamp are still shown one after the other. */
const LEAST_STEP_S = 0.001;

/** Returns what gives each frame, in the order of showing, its time in seconds from the first. */
export function mp4Clock(): (plotNs: number) => number {
  let zeroNs: number | undefined;
  let lastS = -Infinity;
  return (plotNs) => (lastS = Math.max(lastS + LEAST_STEP_S, (plotNs - (zeroNs ??= plotNs)) / 1e9));
}
