import { connectRpc } from '#shared/api/rpc.ts';
import type { decodeImage } from './decoding.ts';
import type { closeVideo, playVideo } from './video-player.ts';

const worker = new Worker(new URL('./decoder.worker.ts', import.meta.url), { type: 'module' });

/** Decodes off the UI thread, for every image panel. */
export const decoder = connectRpc<{
  decodeImage: typeof decodeImage;
  playVideo: typeof playVideo;
  closeVideo: typeof closeVideo;
}>(
  {},
  {
    post: (message) => worker.postMessage(message),
    listen: (receive) => worker.addEventListener('message', ({ data }) => receive(data)),
  },
);
