// Text that was typed as a secret, such as a password. Unlike a token it may be short, a number or a common word.
import { isUtf8 } from 'node:buffer';
import { randomBytes } from 'node:crypto';
import { SHORTEST_SECRET } from '#shared/screen/input.ts';
import { learnedSecrets, redactionTag, SecretList } from '../system/secrets.ts';

/** A password could be guessed from its plain hash. */
const SALT = randomBytes(16).toString('hex');
const STRING_IN_JSON = /"[^"\\]*(?:\\.[^"\\]*)*"(\s*:\s*)?/g;
/** What a message or a record is read by. None holds typed text, and replacing one would falsify the record. */
const NAMING_KEY =
  /^(jsonrpc|method|id|\w+(_id|Id)|type|kind|author|state|event|channel|modality|mode|format)$/;

/** One list serves every recording, since an approver and each agent on the same screen are sent the text too. */
const secrets = new SecretList(32, 32);

export const typedSecretTag = (secret: string) => redactionTag(SALT + secret);

export function protectTypedSecret(secret: string): void {
  if (secret.length < SHORTEST_SECRET) return;
  secrets.add(secret);
  learnedSecrets.emit('secret', secret);
}

export const hasTypedSecrets = () => !secrets.isEmpty;

const mask = (text: string) => secrets.replace(text, typedSecretTag);

export const isTypedSecret = (text: unknown) =>
  typeof text === 'string' && mask(text) === typedSecretTag(text);

function maskLiteral(literal: string): string {
  if (mask(literal) === literal) return literal;
  try {
    return JSON.stringify(mask(JSON.parse(literal) as string));
  } catch {
    return mask(literal); // It was no JSON to begin with.
  }
}

/** Only string values change, so that the text stays JSON, and a number that resembles a PIN stays a number. */
function maskJson(json: string, isKept: (key: string) => boolean): string {
  if (mask(json) === json) return json;
  let keptAt = -1;
  return json.replace(STRING_IN_JSON, (literal: string, colon: string | undefined, at: number) => {
    if (colon === undefined) return at === keptAt ? literal : maskLiteral(literal);
    if (isKept(literal.slice(1, -1 - colon.length))) keptAt = at + literal.length;
    return literal;
  });
}

/** `text` is a member of a record, and may be a whole message. */
export function withoutTypedSecrets(text: string, key: string): string {
  if (secrets.isEmpty || NAMING_KEY.test(key)) return text;
  const isMessage = /^\s*\{\s*"/.test(text) && text.includes('"jsonrpc"');
  return isMessage ? maskJson(text, (name) => NAMING_KEY.test(name)) : mask(text);
}

/** Returns `payload` itself unless it is JSON that holds one. */
export function payloadWithoutTypedSecrets(payload: Uint8Array): Uint8Array {
  if (secrets.isEmpty || !isUtf8(payload)) return payload;
  const text = Buffer.from(payload).toString();
  const clean = maskJson(text, () => false);
  return clean === text ? payload : Buffer.from(clean);
}
