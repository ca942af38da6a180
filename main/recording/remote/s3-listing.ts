// The objects under a prefix of a bucket, by ListObjectsV2.
import { setTimeout as delay } from 'node:timers/promises';
import { MIB } from '#shared/base/limits.ts';
import { readWithin } from '../../system/http-body.ts';
import { fetchProblem, PATIENCE } from './download.ts';
import { FetchFault, toFault } from './fetch-fault.ts';
import { get } from './request.ts';

/** A page has at most 1,000 keys, of at most 1 KiB each. */
const PAGE_BYTES = 8 * MIB;
const PAGE_WITHIN_MS = 30_000;

export interface S3Object {
  address: string;
  /** It changes when the object does. */
  stamp: string;
}

interface XmlNode {
  tagName: string;
  textContent: string;
  children: XmlNode[];
}

const textIn = ({ children }: XmlNode, name: string) =>
  children.find(({ tagName }) => tagName === name)?.textContent;

async function fetchPage(bucket: string, query: Record<string, string>, signal: AbortSignal | undefined) {
  const late = AbortSignal.timeout(PAGE_WITHIN_MS);
  try {
    const response = await get(bucket, { query }, AbortSignal.any([late, signal ?? []].flat()));
    const body = await readWithin(response, PAGE_BYTES);
    const { DOMParser } = await import('linkedom');
    const page = body && new DOMParser().parseFromString(body.toString(), 'text/xml');
    const root = page?.documentElement as unknown as XmlNode | null | undefined;
    if (root?.tagName === 'ListBucketResult' && textIn(root, 'IsTruncated') !== undefined) return root;
  } catch (error) {
    throw late.aborted ? new FetchFault('The server took too long.', { isPassing: true }) : error;
  }
  throw new FetchFault('The server’s answer is no listing of a bucket.');
}

/** `folder` ends in a slash, and the names in it begin with `start`. Throws a `FetchError` rather than give a part of the list. */
export async function* listObjects(
  folder: string,
  signal?: AbortSignal,
  start = '',
): AsyncGenerator<S3Object> {
  const [, bucket = folder, prefix = ''] = /^(s3:\/\/[^/]*\/)(.*)$/is.exec(folder + start) ?? [];
  const tokens = new Set<string>();
  for (let token: string | undefined, tries = 0; ;) {
    let page: XmlNode;
    try {
      const query = { 'list-type': '2', prefix, ...(token !== undefined && { 'continuation-token': token }) };
      page = await fetchPage(bucket, query, signal);
    } catch (error) {
      signal?.throwIfAborted();
      const [fault, pauseMs] = [toFault(error), PATIENCE.pausesMs[tries++]];
      if (!fault.isPassing || pauseMs === undefined) throw fetchProblem(folder, fault);
      await delay(pauseMs, undefined, { signal });
      continue;
    }
    for (const entry of page.children) {
      const key = entry.tagName === 'Contents' ? textIn(entry, 'Key') : undefined;
      if (!key?.startsWith(prefix)) continue;
      const stamp = ['ETag', 'Size', 'LastModified'].map((name) => textIn(entry, name)).join();
      yield { address: bucket + key, stamp };
    }
    if (textIn(page, 'IsTruncated') !== 'true') return;
    [token, tries] = [textIn(page, 'NextContinuationToken'), 0];
    if (!token || tokens.has(token))
      throw fetchProblem(folder, new FetchFault('The server’s listing breaks off, or goes in a circle.'));
    tokens.add(token);
  }
}
