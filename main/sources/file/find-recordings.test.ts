import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join, relative } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { scratchFolder } from '#test/support/processes.ts';
import { listenForTest } from '#test/support/small-world.ts';
import { findRecordings } from './find-recordings.ts';

const { signal } = new AbortController();
const NAMES = [
  ...['a.mcap', 'notes.txt', '.hidden/b.mcap', '._a.mcap', 'day 1/r&d.jsonl.gz'],
  ...['flight/0000000000000000.mcap', 'flight/0000000000000009.mcap', 'bag/metadata.yaml', 'bag/bag_0.mcap'],
];
afterEach(() => void vi.unstubAllEnvs());

it('finds each recording of a folder once, through a link that leads in a circle', async () => {
  const root = scratchFolder();
  for (const name of NAMES) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), '');
  }
  symlinkSync(root, join(root, 'day 1/up'), 'junction');
  const found = await findRecordings([root, join(root, 'a.mcap'), join(root, 'missing')], signal);
  expect(found.map(({ address }) => relative(root, address))).toEqual([
    'a.mcap',
    'bag',
    join('day 1', 'r&d.jsonl.gz'),
    'flight',
    'missing',
  ]);
});

async function serveBucket(answer) {
  const port = await listenForTest(
    createServer((request, response) =>
      response.end(answer(new URL(request.url, 'http://bucket').searchParams)),
    ),
  );
  const env = {
    AWS_ENDPOINT_URL_S3: `http://127.0.0.1:${port}`,
    AWS_PROFILE: '',
    AWS_ACCESS_KEY_ID: 'a',
    AWS_SECRET_ACCESS_KEY: 'b',
  };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
}
const page = (keys, next) =>
  `<?xml version="1.0"?><ListBucketResult><IsTruncated>${next !== undefined}</IsTruncated><NextContinuationToken>${next ?? ''}</NextContinuationToken>${keys.map((key) => `<Contents><Key>${key.replace('&', '&amp;')}</Key></Contents>`).join('')}</ListBucketResult>`;

it('lists a bucket page by page', async () => {
  await serveBucket((query) => {
    const at = Number(query.get('continuation-token') ?? 0);
    return page(
      NAMES.slice(at, at + 2).map((name) => query.get('prefix') + name),
      at + 2 < NAMES.length ? at + 2 : undefined,
    );
  });
  expect((await findRecordings(['s3://runs/v 1'], signal)).map(({ address }) => address)).toEqual(
    ['a.mcap', 'day 1/r&d.jsonl.gz', 'flight/', 'bag/'].map((name) => `s3://runs/v 1/${name}`),
  );
});

it.each([
  ['goes in a circle', page(['a.mcap'], 'again')],
  ['no listing', '<html>Sign in</html>'],
])('gives no part of a list where the answer is “%s”', async (reason, text) => {
  await serveBucket(() => text);
  await expect(findRecordings(['s3://runs'], signal)).rejects.toMatchObject({
    problem: { detail: expect.stringContaining(reason) },
  });
});
