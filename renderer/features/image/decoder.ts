import { connectRpc } from '#shared/api/rpc.ts';
import type { decodeImage } from './decoding.ts';

const worker = new Worker(new URL('./decoder.worker.ts', import.meta.url), { type: 'module' });

/** Decodes off the UI thread, for every image panel. */
export const decoder = connectRpc<{ decodeImage: typeof decodeImage }>(
  {},
  {
    post: (message) => worker.postMessage(message),
    listen: (receive) => worker.addEventListener('message', ({ data }) => receive(data)),
  },
);
