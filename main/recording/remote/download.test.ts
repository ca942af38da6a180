import { expect, it, onTestFinished, vi } from 'vitest';
import { QUIRKS, startFileServer } from '#test/support/file-server.ts';
import { fileWith } from '#test/support/logs.ts';
import { incompressible } from '#test/support/recorded-session.ts';
import { shownAddress } from '../../system/file-address.ts';
import { download, gather, probe } from './download.ts';

const BYTES = incompressible(300_000);
const [FROM, TO] = [1000, 200_000];
const HURRIED = { stallMs: 60_000, pausesMs: [0, 0] };

async function serve(quirk = undefined) {
  const server = await startFileServer(BYTES, quirk);
  onTestFinished(server.close);
  return server;
}

async function fetchRange(url, patience = HURRIED) {
  const { version } = await probe(url, { to: 16, patience });
  return gather(download(version, { from: FROM, to: TO, patience }));
}

const problemOf = (work) =>
  work.then(
    () => 'no problem',
    ({ problem }) => `${problem.title}: ${problem.detail}`,
  );
const second = (quirk) => (answer, context) => context.number === 2 && quirk(answer, context);
const redirectTo =
  (location) =>
  (answer, { request }) => {
    if (request.url.startsWith('/run')) Object.assign(answer, { status: 302, headers: { location } });
  };

it.for(
  Object.entries({
    behaves: undefined,
    'ignores ranges': QUIRKS.ignoresRanges,
    'answers a range under status 200': (answer) => void (answer.status = 200),
    'sends less than was asked for': (answer) => void (answer.body = answer.body.subarray(0, 50_000)),
    'fails once': second((answer) => void (answer.status = 503)),
    'breaks off': second(QUIRKS.breaks),
    'redirects within itself': redirectTo('/moved'),
  }),
)('gives the right bytes from a server that %s', async ([, quirk]) => {
  expect((await fetchRange((await serve(quirk)).url)).equals(BYTES.subarray(FROM, TO))).toBe(true);
});

it.for([
  [/answered 404 Not Found/, (answer) => void (answer.status = 404), 1],
  [/answered 403.*expired/, (answer) => void (answer.status = 403), 1],
  [/answered 503/, (answer) => void (answer.status = 503), 3],
  [/changed on the server/, second((answer) => void (answer.headers.etag = '"another"')), 2],
  [/another part/, second((answer) => void (answer.headers['content-range'] = 'bytes 2000-3000/300000')), 2],
  [/did not say which/, (answer) => void delete answer.headers['content-range'], 1],
  [/more than 5 times/, redirectTo('/run-again'), 6],
  [
    /connection broke/,
    (answer, context) => QUIRKS.namesNoVersion(answer) ?? second(QUIRKS.breaks)(answer, context),
    2,
  ],
])('says %s, and never its signature', async ([words, quirk, requests]) => {
  const server = await serve(quirk);
  const problem = await problemOf(fetchRange(`${server.url}?sig=hush`));
  expect(problem).toMatch(words);
  expect(problem).toContain(`Cannot read ${server.url}: `);
  expect(server.requests).toHaveLength(requests);
});

it('gives up on a server that stalls', async () => {
  const { url } = await serve(() => true);
  expect(await problemOf(fetchRange(url, { stallMs: 20, pausesMs: [0] }))).toMatch(/sent nothing for/);
});

it('follows a redirect to another host only with nothing private', async () => {
  vi.stubEnv('AWS_ACCESS_KEY_ID', 'id').stubEnv('AWS_SECRET_ACCESS_KEY', 'hush');
  onTestFinished(() => vi.unstubAllEnvs());
  const other = await serve();
  const { url, origin } = await serve(redirectTo(other.url));
  vi.stubEnv('AWS_ENDPOINT_URL_S3', origin).stubEnv('AWS_PROFILE', '');
  for (const address of [`${url}?sig=hush`, url.replace('//', '//ann:hush@'), 's3://runs/1.mcap'])
    expect(await problemOf(fetchRange(address))).toMatch(/^(?!.*hush).*another host/);
  expect(other.requests).toEqual([]);
  expect(await fetchRange(url)).toHaveLength(TO - FROM);
});

it('signs for S3 with a profile’s keys, region and endpoint', async () => {
  const { origin, requests } = await serve();
  const service = (name, path) => `${name} =\n  endpoint_url = ${origin}${path}\n`;
  const profile = `[profile lab]\nservices = own\nendpoint_url = ${origin}/any\nregion = near\n`;
  const config = `[default]\nregion = far\n${profile}[services own]\n${service('s3', '')}${service('sqs', '/sqs')}`;
  const keys = '[lab]\naws_access_key_id = LAB\naws_secret_access_key = hush\n';
  for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) vi.stubEnv(name, '');
  vi.stubEnv('AWS_CONFIG_FILE', fileWith(config)).stubEnv('AWS_SHARED_CREDENTIALS_FILE', fileWith(keys));
  vi.stubEnv('AWS_PROFILE', 'lab');
  onTestFinished(() => vi.unstubAllEnvs());
  await fetchRange('s3://runs/day 1/#2.mcap');
  expect(requests[0].url).toBe('/runs/day%201/%232.mcap');
  expect(requests[0].headers.authorization).toMatch(/Credential=LAB\/\d{8}\/near\/s3\//);
  expect(await problemOf(fetchRange('s3://runs/../other/a'))).toContain('as a folder');
  expect(await problemOf(fetchRange('s3://LAB:hu/sh@runs/a'))).toBe(
    'Cannot read s3://…: An S3 address is s3://BUCKET/KEY.',
  );
  expect(shownAddress('s3://runs/a?X-Amz-Signature=hush')).toBe('s3://runs/a');
});

it('shows no part of a URL that may be a secret', () => {
  const jwt = 'eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhbm4ifQ.c2ln';
  expect(shownAddress(`https://ann:hush@host.example/${jwt}/run.mcap?x=1`)).toBe(
    'https://host.example/…/run.mcap',
  );
});
