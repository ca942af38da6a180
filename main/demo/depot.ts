import { mkdirSync } from 'node:fs';
import type { TimeModel } from '#shared/awp/schemas/common.ts';
import { declined } from '#shared/base/problem.ts';
import { whyNotCreated } from '../system/file-faults.ts';
import { nowNs } from '../system/clock.ts';
import { AuditLog } from '../awp/host/audit-log.ts';
import { Host } from '../awp/host/host.ts';
import { listen, type ListenOptions } from '../awp/host/listener.ts';
import { AgentSwitch } from './agent/agent.ts';
import { DepotWorld } from './depot-world.ts';
import { DEFAULT_TIMINGS, type Timings } from './sim/timings.ts';

export interface DepotOptions extends ListenOptions, Partial<Timings> {
  mode: TimeModel;
  /** Where each session's audit log goes. Without it none is kept. */
  auditDir?: string;
  /** Whether the demo agent runs from the start. */
  agent?: boolean;
}

export interface RunningDepot {
  url: string;
  setEStop(engaged: boolean): void;
  /** `url` is what the agent dials in place of the world, such as a tap. */
  setAgent(running: boolean, url?: string): void;
  close(): Promise<void>;
}

const cannotStart = (title: string, advice: string, detail?: string) => declined(title, { advice, detail });

function checkOptions({ token, approverToken, watchdogMs, reconnectWindowMs }: DepotOptions & Timings): void {
  if (token === '' || approverToken === '')
    throw cannotStart('A token is empty', 'Give it a value, or leave it out.');
  if (token !== undefined && token === approverToken)
    throw cannotStart(
      'The approver’s token is also the agents’',
      'Choose another, or agents could approve themselves.',
    );
  if (reconnectWindowMs < watchdogMs)
    throw cannotStart(
      'The reconnect window is shorter than the watchdog',
      'AWP-SAF-003 needs it at least as long.',
    );
}

function makeAuditFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
  } catch (error) {
    throw cannotStart('The audit folder cannot be made', 'Choose another folder.', whyNotCreated(error));
  }
}

const onError = (error: unknown) => console.error('Depot contained an error:', error);

export async function startDepot(given: DepotOptions): Promise<RunningDepot> {
  const options = { ...DEFAULT_TIMINGS, ...given };
  const { mode, auditDir, heartbeatMs, reconnectWindowMs } = options;
  checkOptions(options);
  if (auditDir !== undefined) makeAuditFolder(auditDir);

  const world = new DepotWorld(mode, options);
  const openAuditLog =
    auditDir === undefined ? undefined : (id: string) => new AuditLog(auditDir, id, world.manifest, onError);
  const host = new Host(world, { nowNs, heartbeatMs, reconnectWindowMs, openAuditLog, onError });
  const listener = await listen(host, options);

  const agent = new AgentSwitch({ url: listener.url, token: options.token }, onError);
  agent.set(options.agent === true);
  return {
    url: listener.url,
    setEStop: (engaged) => host.setEStop(engaged),
    setAgent: (running, url) => agent.set(running, url),
    async close() {
      await agent.close();
      await listener.close();
    },
  };
}
