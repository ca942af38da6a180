// One GET of a remote file, through its redirects. No message here quotes a URL, since it may be signed.
import { once } from 'node:events';
import http, { STATUS_CODES, type IncomingMessage } from 'node:http';
import https from 'node:https';
import { PRODUCT } from '#shared/base/product.ts';
import { isPrivateAddress } from '../../system/file-address.ts';
import { FetchFault } from './fetch-fault.ts';
import { s3Request } from './s3.ts';

const MOST_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];
const PASSING_STATUSES = [408, 425, 429, 500, 502, 503, 504];

function refusal({ statusCode: status = 0, headers }: IncomingMessage): FetchFault {
  const region = headers['x-amz-bucket-region'];
  if (typeof region === 'string' && [301, 400].includes(status))
    return new FetchFault(`The bucket is in ${region}. Set AWS_REGION to that.`);
  const answer = `The server answered ${status} ${STATUS_CODES[status] ?? ''}`.trim();
  const hint =
    status === 401 || status === 403 ? ' Its key or signature may be wrong, or may have expired.' : '';
  return new FetchFault(`${answer}.${hint}`, { isPassing: PASSING_STATUSES.includes(status) });
}

function redirected(from: URL, location: string, isPrivate: boolean): URL {
  const to = URL.canParse(location, from.href) ? new URL(location, from) : undefined;
  if (!to || !['http:', 'https:'].includes(to.protocol))
    throw new FetchFault('The server redirects to something that is not an HTTP address.');
  if (from.protocol === 'https:' && to.protocol === 'http:')
    throw new FetchFault('The server redirects from https:// to http://, which is not followed.');
  const isUpgrade = to.protocol !== from.protocol && to.host === from.host;
  if (isPrivate && to.origin !== from.origin && !isUpgrade)
    throw new FetchFault(
      `The server redirects to another host, ${to.host}, where a request with a key or a query does not follow.`,
    );
  return to;
}

/** `range` is as in the header, such as `0-99`. A `query` is put to a bucket. */
type Asked = { range: string; query?: never } | { query: Record<string, string>; range?: never };

/** Resolves with a response of status 200, 206 or 416. */
export async function get(
  address: string,
  { range, query }: Asked,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const headers = {
    ...(range !== undefined && { range: `bytes=${range}` }),
    'accept-encoding': 'identity',
    'user-agent': `${PRODUCT.name}/${PRODUCT.version}`,
  };
  const first = /^s3:/i.test(address) ? s3Request(address, query) : { url: new URL(address), headers: {} };
  const isPrivate = isPrivateAddress(address) || Object.keys(first.headers).length > 0;
  Object.assign(headers, first.headers);
  let { url } = first;
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const request = (url.protocol === 'https:' ? https : http).get(url, { headers, signal });
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    // From here on a failure is met by whoever reads the response.
    request.on('error', () => undefined);
    const { statusCode: status = 0, headers: answered } = response;
    if ([200, 206, 416].includes(status)) return response;
    response.destroy();
    if (!REDIRECTS.includes(status) || answered.location === undefined) throw refusal(response);
    url = redirected(url, answered.location, isPrivate);
  }
  throw new FetchFault(`The server redirects more than ${MOST_REDIRECTS} times.`);
}
