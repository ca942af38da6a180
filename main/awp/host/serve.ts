import { mkdirSync } from 'node:fs';
import { declined } from '#shared/base/problem.ts';
import { nowNs } from '../../system/clock.ts';
import { whyNotCreated } from '../../system/file-faults.ts';
import { AuditLog } from './audit-log.ts';
import { Host } from './host.ts';
import { listen, type Listener, type ListenOptions } from './listener.ts';
import type { HostSettings } from './settings.ts';
import type { World } from './world.ts';

export interface HostOptions extends ListenOptions, Omit<HostSettings, 'nowNs' | 'openAuditLog'> {
  /** Where each session's audit log goes. Without it none is kept. */
  auditDir?: string;
}

export interface HostedWorld extends Listener {
  setEStop: (engaged: boolean) => void;
}

const cannotStart = (title: string, advice: string, detail?: string) => declined(title, { advice, detail });

function checkTokens({ token, approverToken }: ListenOptions): void {
  if (token === '' || approverToken === '')
    throw cannotStart('A token is empty', 'Give it a value, or leave it out.');
  if (token !== undefined && token === approverToken)
    throw cannotStart(
      'The approver’s token is also the agents’',
      'Choose another, or agents could approve themselves.',
    );
}

function makeAuditFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
  } catch (error) {
    throw cannotStart('The audit folder cannot be made', 'Choose another folder.', whyNotCreated(error));
  }
}

/** Serves a world in real time, to this machine only. */
export async function hostWorld(world: World, options: HostOptions): Promise<HostedWorld> {
  const { auditDir, heartbeatMs, reconnectWindowMs, onError } = options;
  checkTokens(options);
  if (auditDir !== undefined) makeAuditFolder(auditDir);
  const openAuditLog =
    auditDir === undefined ? undefined : (id: string) => new AuditLog(auditDir, id, world.manifest, onError);
  const host = new Host(world, { nowNs, heartbeatMs, reconnectWindowMs, openAuditLog, onError });
  const listener = await listen(host, options);
  return { url: listener.url, setEStop: (engaged) => host.setEStop(engaged), close: () => listener.close() };
}
