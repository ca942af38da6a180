import { connectRpc } from '#shared/api/rpc.ts';
import { valueAt } from '#shared/base/json.ts';
import { decodeImage, type DecodedImage } from './decoding.ts';
import { closeVideo, playVideo } from './video-player.ts';

connectRpc(
  { decodeImage, playVideo, closeVideo },
  {
    post(message) {
      const { bitmap, scalars } = (valueAt(message, ['r']) ?? {}) as Partial<DecodedImage>;
      postMessage(message, {
        transfer: [bitmap, scalars?.values.buffer].filter((owned) => owned !== undefined),
      });
    },
    listen: (receive) => addEventListener('message', ({ data }) => receive(data)),
  },
);
