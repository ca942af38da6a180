import { fork, type Serializable } from 'node:child_process';
import { createDemoHost } from '../demo/launcher/demo-host.ts';
import { NO_KEYCHAIN, type Platform } from '../studio/core/platform.ts';
import { blockSleep } from '../system/sleep-blocker.ts';

/** The engine's platform under plain Node, where tokens cannot be kept. */
export function nodePlatform(demoEntry: URL): Platform {
  const demoHost = createDemoHost(() => {
    const child = fork(demoEntry, { stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
    return {
      post: (message) => child.send(message as Serializable),
      listen: (receive) => child.on('message', receive),
      kill: () => child.kill(),
      onExit: (listener) => child.on('exit', listener),
    };
  });
  return { ...NO_KEYCHAIN, ...demoHost, stayAwake: (need) => blockSleep(need !== 'nothing') };
}
