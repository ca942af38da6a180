import type { LinkStatus } from '#shared/api/link.ts';
import { explainError } from '#shared/awp/errors.ts';
import type { RpcError } from '#shared/awp/schemas/world.ts';
import { inFigures, MIB } from '#shared/base/limits.ts';
import { declined, ProblemError, type Problem } from '#shared/base/problem.ts';

/** The world answered a request with an error. */
export class Refusal extends ProblemError {
  readonly error: RpcError;

  constructor(error: RpcError) {
    super(explainError(error));
    this.error = error;
  }
}

/** The connection ended before the answer came, so the request may or may not have taken effect. */
export class Disconnected extends ProblemError {
  constructor(method: string) {
    super({
      kind: 'unreachable',
      title: 'The connection was lost before the world answered',
      detail: `Whether ${method} took effect is unknown.`,
      advice: 'Check the world’s state, then try again.',
    });
  }
}

export const sessionLost = (detail: string, code?: string): Problem => ({
  kind: 'session-lost',
  title: 'The session was lost',
  code,
  detail,
  advice: 'Open a new session. No action or grant survived.',
});

/** The world may be within AWP, which sets no such limits. */
export const pastLimit = (what: string, detail: string): Problem => ({
  kind: 'protocol-error',
  title: `The world’s ${what} is past the studio’s limits`,
  detail,
  advice: 'It was not read. The page “Limits” of the manual lists them.',
});

export const tooManyBytes = (bytes: number, limit: number) =>
  `It has ${inFigures(bytes)} bytes, and one that is not a frame may have ${limit / MIB} MiB.`;

export const LINK_CLOSED: Problem = { kind: 'session-lost', title: 'The link was closed' };

export const INTEGER_RANGE: Problem = {
  kind: 'protocol-error',
  title: 'The world sent an integer above 2^53 − 1',
  code: 'AWP_INTEGER_RANGE (2006)',
  advice: 'AWP ends the session for this (AWP-CTL-009). Fix the world, then connect again.',
};

export const IDLE_LOSS: Problem = {
  kind: 'unreachable',
  title: 'The connection was lost',
  detail: 'It ended before a session was opened.',
  advice: 'Check that the world is running, then connect again.',
};

export const UNCONFIRMED_CLOSE: Problem = {
  kind: 'session-lost',
  title: 'The world did not confirm the close',
  detail: 'It may hold the session’s embodiments until its reconnect window has passed.',
};

export function closedByWorld(reason: unknown): Problem {
  if (reason === 'world_shutdown') return sessionLost('The world shut down.');
  return sessionLost(`The world closed it${typeof reason === 'string' ? ` (${reason})` : ''}.`);
}

/** Why a call cannot be made in the link's present phase. */
export function wrongPhase({ phase, problem }: LinkStatus): ProblemError {
  switch (phase) {
    case 'failed':
    case 'closing':
    case 'closed':
      return new ProblemError(phase === 'failed' && problem ? problem : LINK_CLOSED);
    case 'resuming':
      return declined('The connection is being restored', {
        detail: 'Nothing is queued, since it might no longer be wanted by the time it was sent.',
        advice: 'Send it again once the session has resumed.',
      });
    case 'open':
      return declined('A session is already open');
    case 'negotiated':
      return declined('No session is open');
    case 'connecting':
    case 'opening':
      return declined(`The link is still ${phase}`);
  }
}
