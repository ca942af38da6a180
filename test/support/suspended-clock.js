// Loaded with --import. While its process is stopped, the monotonic clock stands still, as Linux's does in a sleep.
const LEAST_STOP_MS = 2000;

const now = performance.now.bind(performance);
let [lastMs, stoppedMs] = [now(), 0];
performance.now = () => {
  const nowMs = now();
  if (nowMs - lastMs > LEAST_STOP_MS) stoppedMs += nowMs - lastMs;
  lastMs = nowMs;
  return nowMs - stoppedMs;
};
setInterval(() => performance.now(), 100).unref();
