// A file is named by a path or by a URL. A URL may be signed, so only `shownAddress` of it is ever shown or stored.
import { basename, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isRemote, isUrl } from '#shared/base/remote-address.ts';
import { declined, messageOf } from '#shared/base/problem.ts';
import { holdsCredential } from './secrets.ts';

function parse(address: string): URL {
  if (URL.canParse(address)) return new URL(address);
  throw declined('That is not a valid URL', { advice: 'Give one such as https://example.com/run.mcap.' });
}

/** An absolute path, or a URL of another machine's file. */
export function resolveAddress(pathOrUrl: string): string {
  if (isRemote(pathOrUrl))
    return /^s3:/i.test(pathOrUrl) ? pathOrUrl : parse(pathOrUrl).href.replace(/#.*/, '');
  if (!isUrl(pathOrUrl)) return resolve(pathOrUrl);
  try {
    return fileURLToPath(pathOrUrl);
  } catch (error) {
    throw declined('That URL names no file on this machine', { detail: messageOf(error) });
  }
}

const isSecretPath = (url: URL, pathname: string) => holdsCredential(new URL(`${url.origin}${pathname}`));

/** No name tells whether a query is a secret, so every one is left out. */
export function shownAddress(address: string): string {
  // What stands where a bucket should may be a key.
  if (/^s3:\/\//i.test(address))
    return /^s3:\/\/[\w.-]*(\/|$)/i.test(address) ? address.replace(/\?.*=.*/s, '') : 's3://…';
  if (!/^https?:\/\//i.test(address)) return address;
  if (!URL.canParse(address)) return 'an invalid URL';
  const url = new URL(address);
  const parts = url.pathname.split('/').map((part) => (isSecretPath(url, `/${part}`) ? '…' : part));
  return url.origin + parts.join('/');
}

/** Whether it has more than may be shown, stored, or sent on to another host. */
export const isPrivateAddress = (address: string) => shownAddress(address) !== address;

export function nameOf(address: string): string {
  const name = basename(shownAddress(address));
  try {
    return isRemote(address) ? decodeURIComponent(name) : name;
  } catch {
    return name;
  }
}
