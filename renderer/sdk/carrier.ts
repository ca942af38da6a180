import { decode, encode } from 'cborg/extended';
import { ENGINE_PORT_MESSAGE, type DesktopBridge } from '#shared/api/desktop.ts';
import { ENGINE_SOCKET_PATH } from '#shared/api/page.ts';
import type { Carrier } from '#shared/api/rpc.ts';

/** Absent in browser mode. */
export const { desktop } = window as { desktop?: DesktopBridge };

function overPort(bridge: DesktopBridge): Promise<Carrier> {
  return new Promise((resolve) => {
    window.addEventListener('message', ({ source, data, ports: [port] }) => {
      if (source !== window || data !== ENGINE_PORT_MESSAGE || !port) return;
      resolve({
        post: (message) => port.postMessage(message),
        listen: (receive) => (port.onmessage = (event) => receive(event.data)),
      });
    });
    bridge.requestEnginePort();
  });
}

function overSocket(onLost: () => void): Promise<Carrier> {
  const socket = new WebSocket(ENGINE_SOCKET_PATH);
  socket.binaryType = 'arraybuffer';
  socket.onclose = onLost;
  return new Promise((resolve) => {
    socket.onopen = () =>
      resolve({
        post: (message) => socket.send(encode(message)),
        listen: (receive) =>
          (socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => receive(decode(new Uint8Array(data)))),
      });
  });
}

/** On the desktop it is Electron's main process that notices a lost engine. */
export const openCarrier = (onLost: () => void): Promise<Carrier> =>
  desktop ? overPort(desktop) : overSocket(onLost);
