// What to say of a file in which no log record was found.
import type { ProblemError } from '#shared/base/problem.ts';
import { needsConversion, notOurs } from '../../recording/not-ours.ts';

const QUOTED_CHARACTERS = 24;

/** What is easily taken for a log, or is one that has to be converted first. */
const NEAR_MISSES: [RegExp, string][] = [
  [/^\uFFFDMCAP/, 'an MCAP file that was gzipped; unpack it first'],
  [/^\(\uFFFD\/\uFFFD/, 'a file that was compressed with zstd; unpack it first, with `zstd -d`'],
  [/^\uFFFD\uFFFD.?\0/s, 'UTF-16 text; save it as UTF-8'],
  [/^\s*$/, 'empty'],
  [/^\s*</, 'an HTML or XML page'],
  [/^\s*\{[^]*"awp-studio\.layout"/, 'a studio layout; import it from the Panels menu'],
  [/^\s*\{[^]*"steps"/, 'a script; play it with `awp-studio run`'],
  [/\}\r\{/, 'a log whose lines end in CR alone; convert them to LF'],
  [/^\s*\{.*"jsonrpc"/, 'bare JSON-RPC, which does not say who sent each message'],
  [/^\s*\{.*\}\s*\{/, 'JSON Lines of some other kind'],
  [/^\s*[{[]/, 'one JSON document; a log has a whole record on each line'],
  [/^[^\0\n]*[,;\t].*\r?\n.*[,;\t][^\0]*$/, 'a CSV table'],
];

const decode = (head: Buffer) => new TextDecoder().decode(head);

/** A log with a stretch that a crash has zeroed still begins with a record, or with those zeros. */
export const isBinary = (head: Buffer) => head.includes(0) && !/^\s*[{\0]/.test(decode(head));

/** A binary format names itself in its first bytes, so those are quoted. Text is not, since it may be a token. */
export function notALog(head: Buffer): ProblemError {
  const text = decode(head);
  if (text.startsWith('#ROSBAG V')) return needsConversion('ros1');
  if (text.startsWith('SQLite format 3')) return needsConversion('sqlite');
  const kind = NEAR_MISSES.find(([pattern]) => pattern.test(text))?.[1];
  if (kind !== undefined) return notOurs(kind);
  if (!head.includes(0)) return notOurs('plain text');
  const [start = ''] = /^[ -~]*/.exec(text.replace(/^\uFFFD/, '').slice(0, QUOTED_CHARACTERS)) ?? [];
  return notOurs(
    `binary data${start && ` that begins with “${start}”`}; if it is an archive, unpack it first`,
  );
}
