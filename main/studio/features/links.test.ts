import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { expect, it, vi } from 'vitest';
import { formatMomentLink } from '#shared/data/moment-link.ts';
import { Links } from './links.ts';

const HOME = resolve('/studio');
const [world, upload] = [
  { id: 'world', info: {} },
  { id: 'upload', info: { file: { path: join(HOME, 'scratch', 'a', 'b.mcap') } } },
];

function start() {
  const open = vi.fn(async () => ['opened']);
  const sources = { all: [world, upload], get: (id) => ({ world, upload })[id] };
  return { open, api: new Links({ home: HOME, sources, changed() {} }, { open }).api() };
}

it.each([
  'https://logs.example/run.mcap',
  's3://runs/run.mcap',
  '//server/share/run.mcap',
  '/net/server/run.mcap',
  `${homedir()}/../../../net/server/run.mcap`,
  `${homedir()}-other/run.mcap`,
])('asks before it touches %s', async (source) => {
  const { api, open } = start();
  expect(await api.followLink(formatMomentLink({ source }))).toEqual({
    address: expect.any(String),
    moment: {},
  });
  expect(open).not.toHaveBeenCalled();
});

it('opens a file of the user’s own at once', async () => {
  const link = formatMomentLink({ source: join(homedir(), 'run.mcap'), atNs: 5 });
  expect(await start().api.followLink(link)).toEqual({ source: 'opened', moment: { atNs: 5 } });
});

it('links to a world by its recording, and to no upload', async () => {
  const { api, open } = start();
  const link = api.linkTo('world', { atNs: 5 });
  expect(decodeURIComponent(link)).toContain(join(HOME, 'recordings', 'world'));
  expect(await api.followLink(link)).toEqual({ source: 'world', moment: { atNs: 5 } });
  expect(open).not.toHaveBeenCalled();
  expect(() => api.linkTo('upload', {})).toThrow(/uploaded/);
});
