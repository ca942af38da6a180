// The requests that change a session or its world, other than actions and ticks.
import type { TransferOffer } from '#shared/api/link.ts';
import { rpcError } from '#shared/awp/errors.ts';
import type { Params } from '#shared/awp/methods.ts';
import type { AdminOperation, Task } from '#shared/awp/schemas/common.ts';
import type { Subscription } from '#shared/awp/schemas/session.ts';
import { declined } from '#shared/base/problem.ts';
import { requireCapability, requireChannels, requireOffered } from './choices.ts';
import { Refusal } from './failures.ts';
import { ANSWER_TIMEOUT_MS } from './handshake.ts';
import type { Session } from './session.ts';

/** A snapshot or reset of a large simulation can be slow. */
const ADMIN_TIMEOUT_MS = 60_000;

function requireGrant({ grants }: Session, operation: AdminOperation): void {
  if (grants.allows(operation)) return;
  throw declined(`This session does not hold the ${operation} grant`, {
    advice: 'Open a session that asks for it.',
  });
}

export async function subscribe(session: Session, channels: Subscription[]): Promise<void> {
  const names = channels.map(({ channel }) => channel);
  requireChannels(session.manifest, names);
  const { granted } = await session.request('obs.subscribe', { channels }, ANSWER_TIMEOUT_MS);
  session.grants.want(channels);
  session.regrant({ ...session.grants.granted, channels: granted });
}

export async function unsubscribe(session: Session, names: string[]): Promise<void> {
  requireChannels(session.manifest, names);
  const { granted } = await session.request('obs.unsubscribe', { channels: names }, ANSWER_TIMEOUT_MS);
  session.grants.stopWanting(names);
  session.regrant({ ...session.grants.granted, channels: granted });
}

export async function updateTask(session: Session, task: Task): Promise<void> {
  requireCapability(session.manifest, 'task');
  await session.request('task.update', { task }, ANSWER_TIMEOUT_MS);
}

export async function transfer(session: Session, expires_in_ms: number | undefined): Promise<TransferOffer> {
  if (session.embodiments.length === 0) throw declined('This session holds no embodiment');
  try {
    const offer = await session.request('session.transfer', { expires_in_ms }, ANSWER_TIMEOUT_MS);
    return { token: offer.transfer_token, expiresInMs: offer.expires_in_ms };
  } catch (error) {
    // No capability announces transfer, so this is how its absence shows.
    if (!(error instanceof Refusal) || error.error.code !== rpcError('Method not found').code) throw error;
    throw declined('This world cannot transfer an embodiment', {
      code: error.problem.code,
      advice: 'Release the embodiment instead.',
    });
  }
}

/** Resolves with the snapshot's token. */
export async function snapshot(session: Session): Promise<string> {
  requireCapability(session.manifest, 'snapshot');
  requireGrant(session, 'snapshot');
  return (await session.request('world.snapshot', {}, ADMIN_TIMEOUT_MS)).snapshot_token;
}

export async function restore(session: Session, snapshot_token: string): Promise<void> {
  requireGrant(session, 'restore');
  const { tick } = await session.request('world.restore', { snapshot_token }, ADMIN_TIMEOUT_MS);
  if (tick !== undefined) await session.movedTo(tick);
}

export async function reset(session: Session, { initial_state, seed }: Params<'world.reset'>): Promise<void> {
  const { manifest } = session;
  requireGrant(session, 'reset');
  if (initial_state) requireOffered('initial state', [initial_state], manifest.initial_states ?? []);
  if (seed !== undefined) requireCapability(manifest, 'seed');
  const { tick } = await session.request('world.reset', { initial_state, seed }, ADMIN_TIMEOUT_MS);
  if (tick !== undefined) await session.movedTo(tick);
}
