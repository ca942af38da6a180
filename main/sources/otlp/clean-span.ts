// An agent's spans hold credentials that the tap has never seen, such as the key to its model, so these go by their look.
import { isObject } from '#shared/base/json.ts';
import { formatBytes } from '#shared/base/format.ts';
import { LIMITS } from '#shared/base/limits.ts';
import type { Span } from '#shared/data/span.ts';
import { unpacked } from '#shared/reasoning/content.ts';
import { redactionTag } from '../../system/secrets.ts';

const SECRET_NAME = String.raw`(?:authorization|cookie|passw(?:or)?d|secret|credentials?|signature|(?:api|access|secret|private)[-_]?key|(?<!max_|per_|next_|stop_|eos_|bos_|first_)token)`;
const SECRET_KEY = new RegExp(`${SECRET_NAME}$`, 'i');
/** Each has what stays, and then what goes. */
const SECRETS_IN_TEXT = [
  /\b(Bearer\s+|Basic\s+(?=\S*[\d=+/]))([\w.~+/-]{12,}=*)/g,
  new RegExp(
    String.raw`(${SECRET_NAME}(?:\\?["'])?\s{0,3}[:=]\s{0,3}(?:\\?["'])?)(?!Bearer\b|Basic\b|\[redacted)([^\s"'\\&,;]{4,})`,
    'gi',
  ),
  /([?&](?:key|sig)=)([^\s"'\\&]{8,})/gi,
  /(:\/\/[^\s/:@"]{1,256}:)([^\s/@"]{1,256})(?=@)/g,
  /()(?<![\w+/-])((?:sk|pk|rk)[-_][\w-]{20,}|(?:hf|gh[pousr]|github_pat|gsk)_\w{20,}|xox[a-z]-[\w-]{10,}|AIza[\w-]{35}|A[KS]IA[A-Z\d]{16}\b|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)/g,
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)([^-]+)/g,
];
/** A picture. It holds no text, and searching it would only cost time. */
const BASE64 = /^(data:[\w/.+-]+;base64,)?[A-Za-z\d+/]{256}[A-Za-z\d+/=]*$/;
const LEAST_CUT_CHARACTERS = 256;

export const redactText = (text: string): string =>
  BASE64.test(text)
    ? text
    : SECRETS_IN_TEXT.reduce(
        (rest, pattern) =>
          rest.replace(pattern, (_, lead: string, secret: string) => lead + redactionTag(secret)),
        text,
      );

function mapTexts(
  value: unknown,
  change: (text: string, isSecret: boolean) => unknown,
  isSecret = false,
): unknown {
  if (typeof value === 'string') return change(value, isSecret);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change, isSecret));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => [key, mapTexts(child, change, SECRET_KEY.test(key))]),
  );
}

/** Long texts go first to last, since a conversation repeats its older turns and pictures in each call. */
function shortened<Value>(value: Value, excess: number): Value {
  return mapTexts(value, (text) => {
    if (excess <= 0 || text.length < LEAST_CUT_CHARACTERS) return text;
    const kept = BASE64.test(text) ? 0 : Math.max(0, text.length - excess - LEAST_CUT_CHARACTERS);
    const cut = `${text.slice(0, kept)}[${formatBytes(text.length - kept)} left out]`;
    excess -= text.length - cut.length;
    return cut;
  }) as Value;
}

/** Redacted, within the size limit, and with the messages that came as JSON text unpacked. */
export function cleanSpan<Bare extends Omit<Span, 'startNs' | 'endNs'>>(span: Bare): Bare {
  const attributes = Object.fromEntries(
    Object.entries(span.attributes).map(([key, value]) => [
      key,
      key.endsWith('.messages') ? unpacked(value) : value,
    ]),
  );
  const whole = mapTexts({ ...span, attributes }, (text, isSecret) =>
    isSecret ? redactionTag(text) : redactText(text),
  ) as Bare;
  const excess = JSON.stringify(whole).length - LIMITS.spanBytes;
  if (excess <= 0) return whole;
  const clean = shortened(whole, excess);
  if (JSON.stringify(clean).length <= LIMITS.spanBytes) return clean;
  const short = Object.entries(clean.attributes).filter(
    (entry) => JSON.stringify(entry).length < LEAST_CUT_CHARACTERS,
  );
  const body = 'Its content was too large to record.';
  return { ...clean, attributes: Object.fromEntries(short.slice(0, 128)), body, events: undefined };
}
