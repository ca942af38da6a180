import { DEFAULT_MAX_FRAME_BYTES } from '#shared/awp/frames.ts';
import { checkManifest, type CheckedManifest } from '#shared/awp/manifest-check.ts';
import { PROTOCOL_VERSION } from '#shared/awp/methods.ts';
import { STANDARD_MODALITIES } from '#shared/awp/modalities.ts';
import { ProblemError, type Problem, type Violation } from '#shared/problem.ts';
import { PRODUCT } from '#shared/product.ts';
import type { WorldAddress } from '#shared/api/link.ts';
import { ControlConnection } from './control-connection.ts';
import { notAwp } from './dial-problems.ts';
import type { Dial } from './dialler.ts';
import { Disconnected, Refusal } from './failures.ts';
import type { Journal } from './journal.ts';
import { salvageManifest } from '#shared/awp/salvage-manifest.ts';
import type { Clock } from './timing.ts';

export const ANSWER_TIMEOUT_MS = 10_000;
/** Room for the largest frame in base64. */
const MAX_CONTROL_MESSAGE_BYTES = 2 * DEFAULT_MAX_FRAME_BYTES;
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
  { address, token, dial, journal, clock, isProbing, name = PRODUCT.name }: WorldAccess,
  modalities: string[],
  signal: AbortSignal,
): Promise<{ connection: ControlConnection; result: unknown }> {
  const socket = await dial(
    { url: address.url, carries: 'control', bearer: token, maxMessageBytes: MAX_CONTROL_MESSAGE_BYTES },
    signal,
  );
  const connection = new ControlConnection(socket, journal, clock, token, isProbing);
  const close = () => void connection.close();
  signal.addEventListener('abort', close);
  try {
    const params = {
      protocol_versions: [PROTOCOL_VERSION],
      agent: { ...PRODUCT, name },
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

async function readManifest(
  access: WorldAccess,
  modalities: string[],
  signal: AbortSignal,
): Promise<Negotiation> {
  const { connection, result } = await initialize(access, modalities, signal);
  const checked = checkManifest(result);
  if ('manifest' in checked) return { ...checked, connection, modalities, violations: [] };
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
