/** The agent clock (AWP-CLK-006): monotonic nanoseconds since this process started. */
export const nowNs = (): number => Math.round(performance.now() * 1e6);
