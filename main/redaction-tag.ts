import { hash } from 'node:crypto';

/** What stands in for a secret in a log (AWP-AUD-006). */
export function redactionTag(secret: unknown): string {
  const text = typeof secret === 'string' ? secret : JSON.stringify(secret);
  return `[redacted:sha256:${hash('sha256', text).slice(0, 8)}]`;
}
