import type { DemoControls } from '#shared/api/engine.ts';
import { connectRpc, type Carrier, type Remote } from '#shared/api/rpc.ts';
import type { TimeModel } from '#shared/awp/schemas/common.ts';

/** Runs bundled worlds, each in a process of its own and named by its URL. */
export interface DemoHost {
  startDemo(options: { mode: TimeModel; token: string; approverToken: string }): Promise<string>;
  /** `agentUrl` is what the demo agent dials when it next starts. */
  controlDemo(url: string, controls: DemoControls, agentUrl: string): Promise<void>;
  stopDemo(url: string): Promise<void>;
}

/** What the demo's process offers its parent. These are the world's switches; AWP is the only way into it. */
export interface DemoProcessApi {
  start(options: Parameters<DemoHost['startDemo']>[0]): Promise<string>;
  control(controls: DemoControls, agentUrl: string): void;
}

interface Child extends Carrier {
  kill(): void;
  onExit(listener: () => void): void;
}

export function createDemoHost(fork: () => Child): DemoHost {
  const running = new Map<string, { child: Child; demo: Remote<DemoProcessApi> }>();
  return {
    async startDemo(options) {
      const child = fork();
      const demo = connectRpc<DemoProcessApi>({}, child);
      child.onExit(() => demo.$close(new Error('The demo world has stopped.')));
      const url = await demo.start(options);
      running.set(url, { child, demo });
      return url;
    },
    async controlDemo(url, controls, agentUrl) {
      await running.get(url)?.demo.control(controls, agentUrl);
    },
    stopDemo(url) {
      running.get(url)?.child.kill();
      running.delete(url);
      return Promise.resolve();
    },
  };
}
