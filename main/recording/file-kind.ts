// What a file that is neither a recording nor a log seems to be.
import { ProblemError } from '#shared/base/problem.ts';

/** Matched against the first bytes, read as Latin-1. */
const SIGNATURES: [RegExp, string][] = [
  [/^#ROSBAG/, 'a ROS 1 bag'],
  [/^SQLite format 3/, 'an SQLite database, such as a ROS 2 bag'],
  [/^RRF\d/, 'a Rerun recording'],
  [/^PAR1/, 'a Parquet table'],
  [/^\x89MCAP/, 'an MCAP file that was gzipped; unpack it first'],
  [/^PK[^\w\s]/, 'a ZIP archive; unpack it first'],
  [/^[^]{257}ustar/, 'a tar archive; unpack it first'],
  [/^(\x28\xb5\x2f\xfd|\xfd7zXZ|BZh)/, 'compressed with something other than gzip; unpack it first'],
  [/^(\xff\xfe|\xfe\xff)/, 'UTF-16 text; save it as UTF-8'],
  [/^(\x89PNG|\xff\xd8\xff|GIF8)/, 'a picture'],
  [/^[^]{4}ftyp/, 'a video'],
  [/^%PDF/, 'a PDF document'],
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer; fetch the file itself'],
];

const TEXT_KINDS: [RegExp, string][] = [
  [/\0/, 'binary data'],
  [/^\s*$/, 'empty'],
  [/^\s*</, 'an HTML or XML page'],
  [/^\s*\{[^]*"awp-studio\.layout"/, 'a studio layout; import it from the Panels menu'],
  [/^\s*\{[^]*"steps"/, 'a script; play it with `awp-studio run`'],
  [/\}\r\{/, 'a log whose lines end in CR alone; convert them to LF'],
  [/^\s*\{.*"jsonrpc"/, 'bare JSON-RPC, which does not say who sent each message'],
  [/^\s*\{.*\}\s*\{/, 'JSON Lines of some other kind'],
  [/^\s*[{[]/, 'one JSON document; a log has a whole record on each line'],
  [/^.*[,;\t].*\r?\n.*[,;\t]/, 'a CSV table'],
];

export const notOurs = (kind: string) =>
  new ProblemError({
    kind: 'invalid-input',
    title: 'This is not a recording or an AWP log',
    detail: `It seems to be ${kind}.`,
    advice: 'The studio opens its own .mcap recordings, audit logs, replay bundles and wire traces.',
  });

const firstMatch = (kinds: [RegExp, string][], text: string) =>
  kinds.find(([pattern]) => pattern.test(text))?.[1];

/** The kind that the first bytes of a file give away, if they do. */
export const signedKind = (head: Buffer) => firstMatch(SIGNATURES, head.toString('latin1'));

/** A guess, for a file in which no log record was found. */
export const likelyKind = (head: Buffer) =>
  signedKind(head) ?? firstMatch(TEXT_KINDS, new TextDecoder().decode(head)) ?? 'plain text';
