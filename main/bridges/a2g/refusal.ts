import { violations } from '#shared/awp/validation.ts';
import { truncate } from '#shared/base/format.ts';

const STATUSES = {
  invalid: 400,
  forbidden: 403,
  not_found: 404,
  method_not_allowed: 405,
  unknown_session: 409,
  internal: 500,
};
const LONGEST_TEXT = 200;
const MOST_VIOLATIONS_NAMED = 3;

/** As much of a sentence as an `error` or a `reason` may hold. */
export const clipped = (text: string) => truncate(text, LONGEST_TEXT);

/** Thrown to answer a game with an error, on which it goes native. */
export class GameRefusal extends Error {
  readonly code: keyof typeof STATUSES;
  readonly status: number;

  constructor(code: GameRefusal['code'], message: string) {
    super(clipped(message));
    this.code = code;
    this.status = STATUSES[code];
  }
}

export const invalid = (message: string) => new GameRefusal('invalid', message);

/** What keeps a value from fitting a schema, if anything does. */
export const misfitOf = (schema: object, value: unknown): string | undefined =>
  violations(schema, value)
    .slice(0, MOST_VIOLATIONS_NAMED)
    .map(({ path, message }) => `${path || 'The body'} ${message}`)
    .join('; ') || undefined;
