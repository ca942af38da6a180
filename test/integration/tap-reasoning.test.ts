import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { fileCommand } from '../support/file-commands.ts';
import { readWhole } from '../support/files.ts';
import { scratchFolder } from '../support/processes.ts';
import { openAgent, startTappableWorld } from '../support/taps.ts';
import { jsonSpan, postSpans, SEEN, startTapWithOtlp } from '../support/thinking-agent.ts';

const CHAT = { 'gen_ai.operation.name': 'chat' };

async function tapped() {
  const world = await startTappableWorld();
  const tap = await startTapWithOtlp(world.url);
  onTestFinished(() => tap.stop());
  return { world, tap };
}

async function sessionOf(tap, id) {
  const out = `${scratchFolder()}/one.mcap`;
  await fileCommand('export', tap.file, '--format', 'mcap', '--session', id, '--out', out);
  const file = await readWhole(out);
  const { thoughts, values } = file.query('thoughts', { atNs: file.source.endNs, limit: 50 });
  const stories = file
    .query('actions', { limit: 9 })
    .actions.map((action) => file.query('story', action).thoughts.map(({ name }) => name));
  return {
    file,
    values,
    stories,
    doubtful: thoughts.filter(({ isUnattributed }) => isUnattributed).map(({ name }) => name),
  };
}

test('with two agents, OTLP JSON goes by session, name, action and trace, and the rest is given to no action', async () => {
  const { tap } = await tapped();
  const [one, other] = [
    await openAgent(tap.url, { name: 'one' }),
    await openAgent(tap.url, { name: 'other' }),
  ];
  const spans = [
    jsonSpan('by session', { ...CHAT, 'awp.session.id': 'sess_2' }, { trace: 1 }),
    jsonSpan('by name', { ...CHAT, 'gen_ai.agent.name': 'one' }, { trace: 2 }),
    jsonSpan('by trace', CHAT, { trace: 3 }),
    jsonSpan('by action', { ...CHAT, 'awp.action.id': 'only-here' }, { trace: 3 }),
    jsonSpan('either action', { ...CHAT, 'awp.action.id': 'a1' }, { trace: 4 }),
    jsonSpan('nameless', CHAT, { trace: 5 }),
  ];
  // An exporter that had no answer sends them again.
  for (let sent = 0; sent < 2; sent++) expect((await postSpans(tap.otlpUrl, spans)).status).toBe(200);
  await Promise.all([one.submit('a1'), other.submit('a1'), other.submit('only-here')]);
  await tap.stop();

  const doubtful = ['either action', 'nameless'];
  expect(await sessionOf(tap, 'sess_1')).toMatchObject({ stories: [['by name']], doubtful });
  const second = await sessionOf(tap, 'sess_2');
  expect([second.stories.map((names) => names.toSorted()), second.doubtful]).toEqual([
    [['by session', 'by trace'], ['by action']],
    doubtful,
  ]);
});

test('a note is recorded and kept from the world, and a late span goes to the session of its time', async () => {
  const { tap, world } = await tapped();
  const agent = await openAgent(tap.url);
  const note = (params) => agent.send({ method: 'x-awp-studio.note', params });
  const late = jsonSpan('late', CHAT, { tookMs: 0, endMs: Date.now() });
  note({ text: 'Waving seems polite.', picture_b64: SEEN.toString('base64'), values: { cost: 3 } });
  note({ values: { cost: 5 } });
  note({ values: { cost: 'high' } });
  await agent.submit('a1');
  await agent.call('session.close');
  await (await openAgent(tap.url)).submit('b1');
  await postSpans(tap.otlpUrl, [late]);
  const { stderr } = await tap.stop();

  expect(JSON.stringify(world.received)).not.toContain('note');
  expect(stderr).toMatch(/x-awp-studio.note was not recorded\s+params\/values\/cost/);
  const { file, stories, values } = await sessionOf(tap, 'sess_1');
  expect([stories.flat().toSorted(), values]).toEqual([['Note', 'late'], { cost: 5 }]);
  const [line] = file.query('signals', {
    signals: [{ expression: 'agent.notes.cost * 2' }],
    columns: 1e9,
  }).signals;
  expect([[...line.values], line.newestValue]).toEqual([[6, 10], 10]);
  const signals = [{ name: 'cost', expression: 'agent.notes.cost' }];
  await expect(file.export('csv', { signals, reasoning: false })).rejects.toThrow('is to be left out');
  await expect(file.export('script', { assertions: ['max(agent.notes.cost) < 4'] })).rejects.toThrow(
    'cannot assert',
  );
  const report = readFileSync((await file.export('report')).path, 'utf8');
  expect(report).toContain('<p>Waving seems polite.');
  expect(report).not.toMatch(/<p[^>]*>\n/);
  expect((await sessionOf(tap, 'sess_2')).stories).toEqual([[]]);
  expect((await fileCommand('check', tap.file)).stdout).not.toContain('x-awp-studio');
  expect((await readWhole(tap.file)).source.fold.sessions.overlapping().length).toBe(0);
});

test('the receiver refuses web pages, other hosts, what is too large and what comes too fast, and the relay goes on', async () => {
  const { tap } = await tapped();
  const agent = await openAgent(tap.url);
  const post = (body, headers = {}, path = '/v1/traces') =>
    new Promise((resolve, reject) =>
      request(tap.otlpUrl + path, {
        method: 'POST',
        headers: { 'Content-Type': 'application/x-protobuf', ...headers },
      })
        .on('response', (response) => resolve(response.resume().statusCode))
        .on('error', reject)
        .end(body),
    );
  expect(await post('', { Origin: 'https://page.example' })).toBe(403);
  expect(await post('', { Host: 'page.example' })).toBe(403);
  expect(await post('', { 'Content-Type': 'text/plain' })).toBe(415);
  expect(await post('', {}, '/elsewhere')).toBe(404);
  expect(await post(Buffer.of(0xff, 0xff))).toBe(400);
  expect(await post(gzipSync(Buffer.alloc(17 * 2 ** 20)), { 'Content-Encoding': 'gzip' })).toBe(413);
  expect(await post(gzipSync(''), { 'Content-Encoding': 'gzip' })).toBe(200);
  expect((await postSpans(tap.otlpUrl, Array(10_001).fill({}))).status).toBe(413);
  // One field of 15 MiB, which OTLP does not have.
  const large = gzipSync(
    Buffer.concat([Buffer.of(0x7a, 0x80, 0x80, 0xc0, 0x07), Buffer.alloc(15 * 2 ** 20)]),
  );
  const statuses = [];
  while (!statuses.includes(503) && statuses.length < 20)
    statuses.push(await post(large, { 'Content-Encoding': 'gzip' }));
  expect([statuses[0], statuses.at(-1)]).toEqual([200, 503]);
  expect(await agent.ping()).toHaveProperty('result');
});
