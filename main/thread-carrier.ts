import type { MessagePort, Worker } from 'node:worker_threads';
import type { Carrier } from '#shared/api/rpc.ts';
import { valueAt } from '#shared/json.ts';

/** Carries calls between threads. A batch of records, as a call's second argument or a result's `batch`, is handed over and not copied. */
export const threadCarrier = (other: Worker | MessagePort): Carrier => ({
  post(message) {
    const batch = valueAt(message, ['a', 1]) ?? valueAt(message, ['r', 'batch']);
    other.postMessage(message, batch instanceof Uint8Array ? [batch.buffer as ArrayBuffer] : []);
  },
  listen: (receive) => other.on('message', receive),
});
