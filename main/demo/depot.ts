import type { TimeModel } from '#shared/awp/schemas/common.ts';
import { declined } from '#shared/base/problem.ts';
import { type HostedWorld, type HostOptions, hostWorld } from '../awp/host/serve.ts';
import { AgentSwitch } from './agent/agent.ts';
import { DepotWorld } from './depot-world.ts';
import { DEFAULT_TIMINGS, type Timings } from './sim/timings.ts';

export interface DepotOptions extends Omit<HostOptions, keyof Timings | 'onError'>, Partial<Timings> {
  mode: TimeModel;
  /** Whether the demo agent runs from the start. */
  agent?: boolean;
  /** Fits robot_02 with a camera too. A camera is most of what Depot costs, so only the studio's demo asks for it. */
  hasSecondCamera?: boolean;
}

export interface RunningDepot extends HostedWorld {
  /** `url` is what the agent dials in place of the world, such as a tap. */
  setAgent(running: boolean, url?: string): void;
}

const onError = (error: unknown) => console.error('Depot contained an error:', error);

export async function startDepot(given: DepotOptions): Promise<RunningDepot> {
  const options = { ...DEFAULT_TIMINGS, ...given, onError };
  if (options.reconnectWindowMs < options.watchdogMs)
    throw declined('The reconnect window is shorter than the watchdog', {
      advice: 'AWP-SAF-003 needs it at least as long.',
    });
  const hosted = await hostWorld(new DepotWorld(options.mode, options, options.hasSecondCamera), options);
  const agent = new AgentSwitch({ url: hosted.url, token: options.token }, onError);
  agent.set(options.agent === true);
  return {
    ...hosted,
    setAgent: (running, url) => agent.set(running, url),
    async close() {
      await agent.close();
      await hosted.close();
    },
  };
}
