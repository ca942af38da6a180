import type { Entry } from '#shared/data/records.ts';
import { listen, type Listener } from '../../awp/host/listener.ts';
import type { HostSession } from '../../awp/host/session.ts';
import { nowNs } from '../../system/clock.ts';
import type { Original } from './original.ts';
import { RecordedHost } from './recorded-host.ts';
import { ShadowWorld, type HostControls } from './shadow-world.ts';
import { defaultTimings } from '../../awp/host/settings.ts';

export interface ShadowOptions {
  port: number;
  /** Without one, any local program may connect. */
  token: string | undefined;
  record: (entry: Entry) => void;
  onSession: (change: 'opened' | 'closed' | 'played out', agent: string) => void;
  onError: (error: unknown) => void;
}

/** Serves the original's observations as a world, to this machine only. */
export function startShadow(
  original: Original,
  { port, token, record, onSession, onError }: ShadowOptions,
): Promise<Listener> {
  const controls: HostControls = {
    setEStop: (isEngaged) => host.setEStop(isEngaged),
    reset: (detail) => host.replaceState(detail, () => undefined),
  };
  const world = new ShadowWorld(original, controls, nowNs);
  const agents = new Map<HostSession, string>();

  const recordDriver = () => {
    for (const done of world.takeDriverRecords())
      for (const session of host.sessions.all) {
        const connection = host.numberOf(session);
        if (connection === undefined) continue;
        if ('frame' in done)
          record({ kind: 'frame', author: 'studio', connection, binding: 'inline', ...done });
        else record({ kind: 'studio', author: 'studio', connection, ...done.event });
      }
  };

  const followSessions = () => {
    for (const session of host.sessions.all) {
      if (agents.has(session)) continue;
      const agent = session.connection?.agent?.agent.name ?? session.id;
      agents.set(session, agent);
      onSession('opened', agent);
    }
    for (const [session, agent] of agents) {
      // A lockstep agent may still look at the last state, and is stopped only when it asks for another.
      const wantsMore = !world.isLockstep || host.barrier.isOpen(host.sessions.all);
      if (!session.closing && wantsMore && world.isOver) {
        onSession('played out', agent);
        session.announce('world_shutdown', { reason: 'The recording has ended.' });
        host.sessions.close(session, 'world_shutdown');
      }
      if (host.sessions.all.includes(session)) continue;
      agents.delete(session);
      onSession('closed', agent);
    }
  };

  const host: RecordedHost = new RecordedHost(
    world,
    { nowNs, ...defaultTimings(original.manifest), onError },
    {
      record,
      afterWork() {
        recordDriver();
        followSessions();
      },
    },
  );
  return listen(host, { port, token });
}
