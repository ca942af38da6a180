import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { GAME_BRIDGE_DEFAULTS, type GameBridgeRequest, type GameBridgeStatus } from '#shared/api/a2g.ts';
import { declined, type Problem } from '#shared/base/problem.ts';
import { nowNs } from '../../system/clock.ts';
import { openPort } from '../../awp/host/listener.ts';
import { readOrigin, readUpstream } from './addresses.ts';
import { openEndpoint } from './endpoint.ts';
import type { GameRefusal } from './refusal.ts';
import { Service } from './service.ts';
import { Stage } from './stage.ts';
import { Upstream } from './upstream.ts';
import { RATE_HZ } from './world-manifest.ts';

export interface BridgeOptions extends GameBridgeRequest {
  worldPort?: number;
  /** What AWP agents must present. */
  token?: string;
  upstreamTimeoutMs?: number;
  /** A world, or one with another manifest, can now be dialled. Resolve once it is being watched. */
  onWorld: (worldUrl: string) => Promise<void>;
  onChange: (change: Partial<GameBridgeStatus>) => void;
}

export interface Bridge {
  readonly status: GameBridgeStatus;
  /** Stops answering games, which go native, and then lets `leave` end its sessions before the world shuts down. */
  close(leave?: () => Promise<void>): Promise<void>;
}

/** Two periods, after which a reader has been sent the last exchange. */
const LAST_FRAMES_MS = 2000 / RATE_HZ;

const onError = (error: unknown) => console.error('The A2G bridge contained an error:', error);

const describeRefusal = (path: string, { status, code, message }: GameRefusal): Problem => ({
  kind: 'invalid-input',
  title: `A request to ${path} was refused`,
  code: `${status} ${code}`,
  detail: message,
  advice: status === 403 ? 'A game stops asking after a 403, so restart it once this is mended.' : undefined,
});

/** Listens as a game's decision service on one port, and as an AWP world on another. */
export async function startBridge(options: BridgeOptions): Promise<Bridge> {
  const { worldPort = 0, token, onWorld, onChange } = options;
  const { axes = GAME_BRIDGE_DEFAULTS.axes, silenceMs = GAME_BRIDGE_DEFAULTS.silenceMs } = options;
  const { upstreamTimeoutMs = GAME_BRIDGE_DEFAULTS.upstreamTimeoutMs } = options;
  if (token === '') throw declined('The token is empty', { advice: 'Give it a value, or leave it out.' });
  const origins = (options.origins ?? []).map(readOrigin);
  const upstream = options.upstream === undefined ? undefined : readUpstream(options.upstream, options.port);

  const port = await openPort({ port: worldPort, token }, onError);
  const status: GameBridgeStatus = { url: '', worldUrl: port.url, upstream };
  const update = (change: Partial<GameBridgeStatus>) => {
    Object.assign(status, change);
    onChange(change);
  };
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);

  const stage = new Stage({
    port,
    axes,
    silenceMs,
    nowNs,
    onError,
    onWorld: () => onWorld(port.url),
    onShown: () => update({ game: stage.world?.manifest.world.name, caller: undefined, refusal: undefined }),
  });
  const service = new Service({
    stage,
    upstreamFor: upstream
      ? (session) => new Upstream(upstream, upstreamTimeoutMs, stopping.signal, session)
      : undefined,
    onCaller(caller) {
      if (status.caller === undefined) update({ caller });
    },
  });
  const onRefusal = (path: string, refusal: GameRefusal) => {
    // A 409 is how a game that was already running learns to open a session.
    if (refusal.code === 'unknown_session') return;
    const problem = describeRefusal(path, refusal);
    stage.world?.log.add(`${problem.title}: ${refusal.message}`, { status: refusal.status });
    if (problem.detail !== status.refusal?.detail) update({ refusal: problem });
  };
  const endpoint = await openEndpoint({
    port: options.port,
    origins,
    answers: service,
    onRefusal,
    onError,
  }).catch(async (error: unknown) => {
    await port.close();
    throw error;
  });
  status.url = endpoint.url;

  return {
    status,
    async close(leave) {
      await endpoint.close();
      stopping.abort();
      stage.world?.voidOrders('the bridge stopped');
      if (stage.world) await sleep(LAST_FRAMES_MS);
      await leave?.();
      await port.close();
    },
  };
}
