import { setImmediate as nextTurn } from 'node:timers/promises';
import { checkManifestInTurns, type CheckedManifest } from '#shared/awp/manifest-check.ts';
import { PROTOCOL_VERSION } from '#shared/awp/methods.ts';
import { STANDARD_MODALITIES } from '#shared/awp/tables/modalities.ts';
import { valueAt } from '#shared/base/json.ts';
import { inFigures, LIMITS } from '#shared/base/limits.ts';
import { ProblemError, type Problem, type Violation } from '#shared/base/problem.ts';
import { PRODUCT } from '#shared/base/product.ts';
import type { WorldAddress } from '#shared/api/link.ts';
import { type Clock } from '../../system/timing.ts';
import { ControlConnection } from './control-connection.ts';
import { notAwp } from './dial-problems.ts';
import type { Dial } from './dialler.ts';
import { Disconnected, IDLE_LOSS, pastLimit, Refusal } from './failures.ts';
import type { Journal } from './journal.ts';
import { salvageManifest } from '#shared/awp/salvage-manifest.ts';

export const ANSWER_TIMEOUT_MS = 10_000;
const LISTED_SCHEMAS = 3;
const METHOD_NOT_FOUND = -32601;

/** What every connection to one world needs. */
export interface WorldAccess {
  address: WorldAddress;
  token: string | undefined;
  dial: Dial;
  journal: Journal;
  clock: Clock;
  /** Whether probe mode is on now. */
  isProbing: () => boolean;
  /** What the agent calls itself, if not the studio. */
  name?: string;
  version?: string;
}

export interface Negotiation extends CheckedManifest {
  connection: ControlConnection;
  /** What `initialize` declared; a resume must declare the same. */
  modalities: string[];
  /** Empty unless probe mode carried on past an invalid manifest. */
  violations: Violation[];
}

/** Dials and initializes. The connection is closed again if that fails, or if `signal` aborts meanwhile. */
export async function initialize(
  {
    address,
    token,
    dial,
    journal,
    clock,
    isProbing,
    name = PRODUCT.name,
    version = PRODUCT.version,
  }: WorldAccess,
  modalities: string[],
  signal: AbortSignal,
): Promise<{ connection: ControlConnection; result: unknown }> {
  const socket = await dial(
    { url: address.url, carries: 'control', bearer: token, maxMessageBytes: LIMITS.messageBytes },
    signal,
  );
  const connection = new ControlConnection(socket, journal, clock, token, isProbing);
  const close = () => void connection.close();
  signal.addEventListener('abort', close);
  try {
    const params = {
      protocol_versions: [PROTOCOL_VERSION],
      agent: { ...PRODUCT, name, version },
      consumes_modalities: modalities,
    };
    return { connection, result: await connection.requestUnchecked('initialize', params, ANSWER_TIMEOUT_MS) };
  } catch (error) {
    await connection.close();
    if (error instanceof Refusal && error.error.code === METHOD_NOT_FOUND) {
      throw new ProblemError(notAwp('It speaks JSON-RPC, but does not know “initialize”.'));
    }
    if (!(error instanceof Disconnected)) throw error;
    throw new ProblemError({
      kind: 'unreachable',
      title: 'The server hung up before it sent a manifest',
      advice: 'Look in the world’s own log; the Wire view has the close code.',
    });
  } finally {
    signal.removeEventListener('abort', close);
  }
}

function channelExcess(manifest: unknown): Problem | undefined {
  const lists = ['observation_channels', 'command_channels'].map((key) => valueAt(manifest, [key]));
  const count = lists.filter(Array.isArray).flat().length;
  if (count <= LIMITS.channels) return undefined;
  const detail = `It declares ${inFigures(count)} channels, and the limit is ${inFigures(LIMITS.channels)}.`;
  return { ...pastLimit('manifest', detail), kind: 'invalid-manifest' };
}

/** One notice, however many schemas there are. */
const uncheckedSchemas = (unchecked: CheckedManifest['unchecked']): Problem => ({
  kind: 'protocol-error',
  title: 'A schema of the world is past the studio’s limits',
  detail: [...unchecked]
    .slice(0, LISTED_SCHEMAS)
    .map(([type, why]) => `The params of ${type} are not checked: ${why}.`)
    .concat(
      unchecked.size > LISTED_SCHEMAS ? [`Nor are those of ${unchecked.size - LISTED_SCHEMAS} more.`] : [],
    )
    .join(' '),
  advice: 'Such actions can still be sent, and the world judges them.',
});

async function readManifest(
  access: WorldAccess,
  modalities: string[],
  signal: AbortSignal,
): Promise<Negotiation> {
  const { connection, result } = await initialize(access, modalities, signal);
  const excess = channelExcess(result);
  if (excess) {
    await connection.close();
    throw new ProblemError(excess);
  }
  const checked = await checkManifestInTurns(result, nextTurn);
  if (signal.aborted || ('manifest' in checked && connection.socket.signal.aborted)) {
    await connection.close();
    throw new ProblemError(connection.fault ?? IDLE_LOSS);
  }
  if ('manifest' in checked) {
    if (checked.unchecked.size > 0)
      access.journal.notice(uncheckedSchemas(checked.unchecked), connection.socket.id);
    return { ...checked, connection, modalities, violations: [] };
  }
  const { violations } = checked;
  const problem: Problem = { kind: 'invalid-manifest', title: 'The world’s manifest is invalid', violations };
  if (access.isProbing()) {
    access.journal.notice(problem, connection.socket.id);
    return { ...salvageManifest(result), connection, modalities, violations };
  }
  await connection.close();
  throw new ProblemError({
    ...problem,
    advice: 'No session may be opened against it (AWP-AGT-002). Fix the world, then connect again.',
  });
}

/**
 * Connects and reads a valid manifest. A world sends only the modalities that were declared before its
 * manifest was known (AWP-AGM-001), so one with vendor modalities is dialled a second time.
 */
export async function negotiate(access: WorldAccess, signal: AbortSignal): Promise<Negotiation> {
  const first = await readManifest(access, STANDARD_MODALITIES, signal);
  const offered = first.manifest.observation_channels.map(({ modality }) => modality);
  const modalities = [...new Set([...STANDARD_MODALITIES, ...offered])];
  if (modalities.length === STANDARD_MODALITIES.length) return first;
  await first.connection.close();
  return readManifest(access, modalities, signal);
}
