// The engine as an Electron utility process.
import type { EngineProcessApi } from '#main/desktop/engine-process.ts';
import { startDataWorker } from '#main/engine/data-client.ts';
import { Engine } from '#main/engine/engine.ts';
import { studioHome } from '#main/engine/home.ts';
import type { Platform } from '#main/engine/platform.ts';
import { outrankDrawing } from '#main/thread-priority.ts';
import { connectRpc } from '#shared/api/rpc.ts';
import { ENTRIES } from './entries.ts';

const api: EngineProcessApi = {
  launch(launch, ownCommand) {
    engine.taps.ownCommand = ownCommand;
    return engine.launch(launch);
  },
  tappedAgents: () => engine.taps.connectedAgents,
  close: () => engine.close(),
};

const platform = connectRpc<Platform>(api, {
  post: (message) => process.parentPort.postMessage(message),
  listen: (receive) =>
    process.parentPort.on('message', ({ data, ports: [port] }) => {
      if (port) attachWindow(port);
      else receive(data);
    }),
});
const engine = new Engine(studioHome(), startDataWorker(ENTRIES.dataWorker), platform);
// The data worker has started by now, and so does not inherit this.
outrankDrawing();

function attachWindow(port: Electron.MessagePortMain): void {
  const detach = engine.attach({
    post: (message) => port.postMessage(message),
    listen: (receive) => port.on('message', ({ data }) => receive(data)),
  });
  port.on('close', detach).start();
}
