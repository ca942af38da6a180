import { connectRpc } from '#shared/api/rpc.ts';
import { valueAt } from '#shared/base/json.ts';
import { decodeImage, type Decoded } from './decoding.ts';

connectRpc(
  { decodeImage },
  {
    post(message) {
      const { bitmap, scalars } = (valueAt(message, ['r']) ?? {}) as Partial<Decoded>;
      postMessage(message, {
        transfer: [bitmap, scalars?.values.buffer].filter((owned) => owned !== undefined),
      });
    },
    listen: (receive) => addEventListener('message', ({ data }) => receive(data)),
  },
);
