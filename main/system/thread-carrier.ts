import { MessagePort, type Worker } from 'node:worker_threads';
import type { Carrier } from '#shared/api/rpc.ts';
import { valueAt } from '#shared/base/json.ts';

/** In birpc's messages: a batch as a call's second argument, a batch given back, a comparison, and a frame's payload. */
const HANDED_OVER = [
  ['a', 1],
  ['r', 'batch'],
  ['r', 'json'],
  ['r', 'frame', 'payload'],
];

/** The ports that are a call's arguments, or are in lists that are. */
function portsIn(message: unknown): MessagePort[] {
  const args = valueAt(message, ['a']);
  return Array.isArray(args) ? args.flat().filter((arg) => arg instanceof MessagePort) : [];
}

/** Carries calls between threads. Large bytes are handed over and not copied, so they must own their memory. */
export const threadCarrier = (other: Worker | MessagePort): Carrier => ({
  post(message) {
    const bytes = HANDED_OVER.map((keys) => valueAt(message, keys)).find(
      (part) => part instanceof Uint8Array,
    );
    other.postMessage(message, bytes ? [bytes.buffer as ArrayBuffer] : portsIn(message));
  },
  listen: (receive) => other.on('message', receive),
});
