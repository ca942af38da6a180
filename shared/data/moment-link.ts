// A link to a moment of a recording. Anyone may have written one, so reading it trusts nothing.
import { parseTime } from '../base/format.ts';
import { declined } from '../base/problem.ts';
import { isRemote } from '../base/remote-address.ts';
import type { TimeRange } from './time-range.ts';

const PREFIX = 'awp-studio://open';
const MAX_LINK_CHARACTERS = 8000;
/** Control characters, and those that turn text around or hide in it. */
const UNSEEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u;
const ABSOLUTE_PATH = /^([\\/]|[a-z]:[\\/])/i;

/** A place in a source. */
export interface LinkedMoment {
  atNs?: number;
  range?: TimeRange;
  /** Its id, or `id#number` if that is repeated. */
  session?: string;
  action?: { id: string; submittedNs: number };
}

export interface MomentLink extends LinkedMoment {
  /** An absolute path, or a URL without a query or a password. */
  source: string;
}

export const isMomentLink = (text: string) => /^\s*awp-studio:/i.test(text);

const refusal = (detail: string) => declined('That link cannot be opened', { detail });

function checkSource(source: string): void {
  if (UNSEEN.test(source)) throw refusal('Its source has a character that cannot be shown.');
  if (/^wss?:/i.test(source)) throw refusal('It names a world, and a link never connects to one.');
  if (!isRemote(source) && !ABSOLUTE_PATH.test(source))
    throw refusal('Its source is neither an absolute path nor an http://, https:// or s3:// URL.');
  if (isRemote(source) && /\?|^\w+:\/\/[^/]*@/.test(source))
    throw refusal('Its URL has a query or a password, which no link may carry.');
}

const seconds = (timeNs: number | undefined) =>
  timeNs === undefined ? undefined : (Math.max(0, timeNs) / 1e9).toFixed(9).replace(/\.?0+$/, '');

/** Slashes and colons stay readable. What a chat program would take for the end of a link does not. */
const escaped = (text: string) =>
  new URLSearchParams({ _: text })
    .toString()
    .slice(2)
    .replace(/%2F|%3A/g, decodeURIComponent)
    .replace(/\*|\.$/g, (end) => (end === '*' ? '%2A' : '%2E'));

export function formatMomentLink({ source, atNs, range, session, action }: MomentLink): string {
  checkSource(source);
  const fields = {
    source,
    session,
    action: action?.id,
    sent: seconds(action?.submittedNs),
    from: seconds(range?.fromNs),
    to: seconds(range?.toNs),
    at: seconds(atNs),
  };
  const pairs = Object.entries(fields).flatMap(([key, value]) =>
    value === undefined ? [] : `${key}=${escaped(value)}`,
  );
  return `${PREFIX}?${pairs.join('&')}`;
}

/** Fields that it does not know are passed over. No message quotes the link, which may hold anything. */
export function parseMomentLink(text: string): MomentLink {
  if (text.length > MAX_LINK_CHARACTERS) throw refusal(`It has more than ${MAX_LINK_CHARACTERS} characters.`);
  // Windows and some browsers add the slash.
  const [, query] = /^awp-studio:\/\/open\/?\?([^#\s]*)$/i.exec(text.trim()) ?? [];
  if (query === undefined) throw refusal(`It is not of the form ${PREFIX}?source=….`);
  const fields = new URLSearchParams(query);
  const field = (key: string) => {
    const [value, repeat] = fields.getAll(key);
    if (repeat !== undefined) throw refusal(`It has “${key}” twice.`);
    return value;
  };
  const time = (key: string) => {
    const value = field(key);
    const timeNs = value === undefined ? undefined : (parseTime(value) ?? NaN);
    if (timeNs !== undefined && !Number.isSafeInteger(timeNs)) throw refusal(`Its “${key}” is not a time.`);
    return timeNs;
  };

  const [source, id, submittedNs, fromNs, toNs] = [
    field('source'),
    field('action'),
    time('sent'),
    time('from'),
    time('to'),
  ];
  if (!source) throw refusal('It names no source.');
  checkSource(source);
  const range = fromNs !== undefined && toNs !== undefined && fromNs <= toNs ? { fromNs, toNs } : undefined;
  if (!range && (fromNs ?? toNs) !== undefined) throw refusal('Its “from” and “to” do not make a range.');
  const action = id !== undefined && submittedNs !== undefined ? { id, submittedNs } : undefined;
  return { source, atNs: time('at'), range, session: field('session'), action };
}
