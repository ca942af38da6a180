import { hash, randomBytes, timingSafeEqual } from 'node:crypto';
import { EventEmitter } from 'node:events';

/** Each credential that this thread redacts, for the desktop app to keep out of its log too. */
export const learnedSecrets = new EventEmitter<{ secret: [string] }>();

/** Unguessable, and made of characters that a WebSocket subprotocol allows (AWP-SEC-003). */
export const newToken = (prefix: string) => `${prefix}_${randomBytes(24).toString('base64url')}`;

/** Unique and public. */
export const newId = (prefix: string) => `${prefix}_${randomBytes(6).toString('hex')}`;

/** Takes the same time wherever the two differ. */
export function isSameSecret(offered: string | undefined, secret: string | undefined): boolean {
  if (offered === undefined || secret === undefined) return false;
  return timingSafeEqual(hash('sha256', offered, 'buffer'), hash('sha256', secret, 'buffer'));
}

/** What stands in for a secret in a log (AWP-AUD-006). */
export function redactionTag(secret: unknown): string {
  const text = typeof secret === 'string' ? secret : JSON.stringify(secret);
  return `[redacted:sha256:${hash('sha256', text).slice(0, 8)}]`;
}

/** A shorter secret, such as `dev`, turns up in ordinary text by chance. */
export const isSearchable = (secret: unknown): secret is string =>
  typeof secret === 'string' && secret.length >= 8;
