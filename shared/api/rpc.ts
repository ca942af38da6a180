import { createBirpc, type BirpcOptions, type BirpcReturn } from 'birpc';
import { isObject } from '../base/json.ts';
import { ProblemError, toProblem, type Problem } from '../base/problem.ts';

/** Any two-way carrier of structured values. */
export interface Carrier {
  post(message: unknown): void;
  listen(receive: (message: unknown) => void): void;
}

export type Remote<Api extends object> = BirpcReturn<Api, object>;

const mapError = (message: unknown, map: (error: unknown) => unknown) =>
  isObject(message) && message.e !== undefined ? { ...message, e: map(message.e) } : message;

/** Serves `local` on a carrier and returns the other side. Whatever is thrown arrives as a `ProblemError`. */
export function connectRpc<Api extends object>(
  local: object,
  carrier: Carrier,
  censor = (problem: Problem) => problem,
): Remote<Api> {
  const options: BirpcOptions<Api, object> = {
    post: (message) => carrier.post(message),
    on: (receive) => carrier.listen(receive),
    serialize: (message) => mapError(message, (error) => censor(toProblem(error))),
    deserialize: (message) => mapError(message, (problem) => new ProblemError(problem as Problem)),
    // A barrier tick may rightly wait for ever.
    timeout: -1,
  };
  return createBirpc(local, options);
}
