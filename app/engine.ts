// The engine as an Electron utility process.
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { inspect } from 'node:util';
import type { EngineLogApi, EngineProcessApi } from '#main/desktop/engine-process.ts';
import { DataClient } from '#main/studio/data/data-client.ts';
import { Engine } from '#main/studio/engine.ts';
import { studioHome } from '#main/system/home.ts';
import type { Platform } from '#main/studio/core/platform.ts';
import { SettingsStore } from '#main/studio/core/settings-store.ts';
import { learnedSecrets } from '#main/system/secrets.ts';
import { raiseThreadPriority } from '#main/system/thread-priority.ts';
import { connectRpc } from '#shared/api/rpc.ts';
import { ENTRIES } from './commands/entries.ts';

const LONGEST_LAST_WORDS_MS = 200;

const home = studioHome();
const data = new DataClient(ENTRIES.dataWorker, home);
data.warmUp(process.argv.includes('--opens-file'));
const settings = await SettingsStore.open(join(home, 'settings.json'));

const api: EngineProcessApi = {
  async launch(launch, ownCommand) {
    engine.features.taps.ownCommand = ownCommand;
    await engine.launch(launch);
    return engine.state.sources.find(({ file }) => file && file.path === launch?.files?.[0])?.id;
  },
  ping: () => undefined,
  tappedAgents: () => engine.features.taps.connectedAgents,
  close: () => engine.close(),
};

const platform = connectRpc<Platform & EngineLogApi>(api, {
  post: (message) => process.parentPort.postMessage(message),
  listen: (receive) =>
    process.parentPort.on('message', ({ data: message, ports: [port] }) => {
      if (port) attachWindow(port);
      else receive(message);
    }),
});
learnedSecrets.on('secret', (secret) => void platform.protect(secret));
// On stderr, an error could overtake the news of a secret that it quotes.
process.on('uncaughtException', (error) => {
  const logged = platform.logFatal(inspect(error));
  void Promise.race([logged, setTimeout(LONGEST_LAST_WORDS_MS)]).finally(() => process.exit(1));
});

const engine = new Engine(home, settings, data, platform, ENTRIES);
raiseThreadPriority();

function attachWindow(port: Electron.MessagePortMain): void {
  const detach = engine.attach({
    post: (message) => port.postMessage(message),
    listen: (receive) => port.on('message', (event) => receive(event.data)),
  });
  port.on('close', detach).start();
}
