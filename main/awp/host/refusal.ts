import { rpcError, type ErrorName } from '#shared/awp/errors.ts';
import type { RpcError } from '#shared/awp/schemas/world.ts';
import type { Violation } from '#shared/base/problem.ts';

/** Thrown to answer a request with a registered error. */
export class RequestError extends Error {
  readonly error: RpcError;

  constructor(name: ErrorName, detail: string, data: Partial<RpcError['data']> = {}) {
    super(detail);
    this.error = rpcError(name, { detail, ...data });
  }
}

const MOST_VIOLATIONS_NAMED = 5;

export function refuseViolations(name: ErrorName, violations: Violation[]): void {
  const faults = violations.slice(0, MOST_VIOLATIONS_NAMED).map((it) => `${it.path || '/'} ${it.message}`);
  if (faults.length > 0) throw new RequestError(name, faults.join('; '));
}
