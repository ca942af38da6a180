import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { caseFile } from '#test/support/file-commands.ts';
import { readWhole } from '#test/support/files.ts';
import { asLog, chained, fileWith, smallAudit } from '#test/support/logs.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { perform } from '#test/support/random-session.ts';
import { recordedSession } from '#test/support/recorded-session.ts';
import { smallManifest } from '#test/support/small-world.ts';
import { EXPORTS } from './registry.ts';

async function recorded(write) {
  const session = recordedSession();
  write(session);
  await session.close();
  return { ...(await readWhole(session.place.file)), path: session.place.file };
}
const performed = (...whats) =>
  recorded((session) =>
    perform(
      session,
      whats.map((what) => ({ what, waitMs: 100 })),
    ),
  );
const textOf = async (exported) => readFileSync((await exported).path, 'utf8');

describe('csv', () => {
  it('has a column for every value of any frame, exact integers, and no formula', async () => {
    const source = await recorded((session) => {
      session.open().frame(Buffer.from('{"at":1790000000123456789,"p":[-0.5,1e-7],"seq":true}'));
      session.frame({ '=name': '=1+1', note: '-2, "quoted"' });
      session.frame(Uint8Array.of(0xff));
    });
    const { path, notes } = await source.export('csv');
    expect(readFileSync(path, 'utf8').split('\n')).toEqual([
      "time_s,ts_mono_ns,seq,tick,at,p[0],p[1],payload.seq,'=name,note",
      '0.000000005,4,1,,1790000000123456789,-0.5,1e-7,true,,',
      `0.000000006,5,2,,,,,,'=1+1,"'-2, ""quoted"""`,
      '',
    ]);
    expect(notes).toEqual(['Left out: frames that are not JSON (1).']);
  });

  it('counts what it leaves out once, though a late value makes it start again', async () => {
    const source = await recorded((session) => {
      session.open().frame(Uint8Array.of(0xff));
      session.frame({});
      for (let at = 0; at < 300; at++) session.frame({ at, long: 'x'.repeat(1000) });
      session.frame({ at: 300, late: true });
    });
    const { path, notes } = await source.export('csv');
    const lines = readFileSync(path, 'utf8').trimEnd().split('\n');
    expect([lines[0], lines.length]).toEqual(['time_s,ts_mono_ns,seq,tick,at,long,late', 303]);
    expect(new Set(lines.map((line) => line.split(',').length))).toEqual(new Set([7]));
    expect(notes).toEqual(['Left out: frames that are not JSON (1).']);
  });

  it('keeps line breaks inside their cells, and follows payloads whose shape changes', async () => {
    const source = await recorded((session) => {
      session.open();
      for (const text of [
        '{"a":"x\\r=1","b":1}',
        '{"a":"x\\n7","b":-0.0}',
        '\ufeff { "b" : 1E+400, "b": 2, "a": null }',
        '{"b":"3","a":4}',
        '{"b":"3","a":04}',
      ])
        session.frame(Buffer.from(text));
    });
    const cells = (await textOf(source.export('csv'))).replace(/^0\.\d+,\d+,\d+,,/gm, '');
    expect(cells).toBe('time_s,ts_mono_ns,seq,tick,a,b\n"x\r=1",1\n"x\n7",-0.0\n,2\n4,3\n');
  });

  it('has derived columns, alone or beside a channel’s, which remember what came before the range', async () => {
    const source = await recorded((session) => {
      session.open();
      for (const x of [1, 3, null, 7]) {
        session.timeNs = 1e9 * (1 + Math.floor(session.timeNs / 1e9)) - 1;
        session.frame({ p: [x, 0], note: '=A1' }, { ts_mono_ns: session.timeNs + 1 });
      }
    });
    const signals = [
      { name: 'v', expression: 'rate(joints.p)' },
      { name: 'said', expression: 'joints.note' },
    ];
    const rowsOf = async (options) =>
      (await textOf(source.export('csv', { signals, ...options })))
        .split('\n')
        .map((row) => row.split(',').slice(4).join());
    expect(await rowsOf({ range: { fromNs: 1.5e9 } })).toEqual([
      'v[0],v[1],said',
      "2,0,'=A1",
      ",0,'=A1",
      ",0,'=A1",
      '',
    ]);
    expect((await rowsOf({ channel: 'joints' })).slice(0, 2)).toEqual([
      'p[0],p[1],note,v[0],v[1],said',
      "1,0,'=A1,,,'=A1",
    ]);
    await expect(rowsOf({ signals: [{ name: 'seq', expression: 'joints.p[0]' }] })).rejects.toThrow(
      'Two columns',
    );
    await expect(rowsOf({ signals: [{ name: 'x', expression: 'joints.pp' }] })).rejects.toThrow(
      'has no “pp”',
    );
  });

  it('has a column for each of the keys that read alike', async () => {
    const [heads, row] = (await textOf((await readWhole(caseFile('colliding-keys'))).export('csv'))).split(
      '\n',
    );
    expect(row.split(',').slice(4)).toEqual(['1', '2', '3.1', '4', '5', '6', '7', '801', '901', '8']);
    expect(heads).toContain('tick,"[""a.b""]",a.b,shoulder_pan.pos,"[""v[0]""]",v[0],V/s,');
  });

  it('says why a hash-only log gives none', async () => {
    const log = await readWhole(asLog(chained(smallAudit())));
    await expect(log.export('csv')).rejects.toMatchObject({
      problem: { detail: expect.stringContaining('only a hash') },
    });
  });
});

describe('a trace', () => {
  it('reads back with the same actions and frames', async () => {
    const source = await performed('frame', 'submit', 'ping', 'frame', 'fail');
    const { info } = await readWhole((await source.export('trace')).path);
    expect(info).toMatchObject({
      format: 'trace',
      channels: source.info.channels,
      actions: [{ id: 'a1', state: 'failed', reason: 'world_error' }],
    });
  });

  it('of a range says what it continues from', async () => {
    const source = await performed('submit', 'frame', 'complete');
    const lines = (await textOf(source.export('trace', { range: { fromNs: 150e6 } })))
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(lines.map(({ step }) => step)).toEqual([
      'initialize',
      'result',
      'session.open',
      'result',
      undefined,
      'obs.frame',
      'action.status',
    ]);
    expect(lines[4].given).toEqual({
      status_seq: 2,
      actions: {
        a1: {
          state: 'executing',
          status_seq: 2,
          content: { action_id: 'a1', type: 'wave', params: { times: 1 } },
        },
      },
      channels: { 1: 'reliable' },
      watchdog_ms: 2000,
    });
  });
});

it('keeps a world’s text as text in a report, and out of the paths of a dataset', async () => {
  const hostile = '../../<script>x</script>';
  const manifest = { ...smallManifest(), world: { name: hostile, version: '1', vendor: 'test' } };
  const source = await recorded((session) => {
    session.open({ manifest, session_id: hostile });
    session.call(
      'action.submit',
      { action_id: 'a', type: 'wave', params: { hostile } },
      { error: { code: 1, message: hostile } },
    );
  });
  const page = await textOf(
    source.export('report', { markers: [{ id: 'm', timeNs: 1, note: hostile, createdAt: '' }] }),
  );
  expect(page).not.toMatch(/<script|https?:/);
  expect(page.split('&#60;script&#62;').length).toBeGreaterThan(4);

  const { path } = await source.export('parquet');
  expect(readdirSync(dirname(path), { recursive: true }).sort()).toEqual([
    'out',
    join('out', 'actions'),
    expect.stringMatching(/^out.actions.session-[\w-]+\.parquet$/),
    join('out', 'steps'),
    expect.stringMatching(/^out.steps.session-[\w-]+\.parquet$/),
  ]);
});

it('never labels a clip of a bundle as a bundle', async () => {
  const bundle = await readWhole(asLog(chained(smallAudit({ isBundle: true }))));
  const clip = await readWhole((await bundle.export('mcap')).path);
  expect(clip.info).toMatchObject({
    format: 'mcap',
    channels: bundle.info.channels,
    actions: bundle.info.actions,
  });
});

it.each(EXPORTS.map(({ id }) => id))(
  'leaves nothing behind when a %s export is cancelled',
  async (format) => {
    const source = await performed('frame', 'submit', 'complete');
    const path = join(scratchFolder(), 'out');
    await expect(source.export(format, { path, signal: AbortSignal.abort() })).rejects.toThrow('cancelled');
    expect(readdirSync(dirname(path))).toEqual([]);
  },
);

it('replaces a file only when told to, and never the one that it reads', async () => {
  const source = await performed('frame');
  const path = fileWith('mine');
  await expect(source.export('trace', { path })).rejects.toThrow('exists');
  expect(readFileSync(path, 'utf8')).toBe('mine');
  expect(await textOf(source.export('trace', { path, mayReplace: true }))).toContain('obs.frame');
  await expect(source.export('mcap', { path: source.path, mayReplace: true })).rejects.toThrow(
    'Cannot export',
  );
});

it('says of a clip of a log, and of a clip of that, what the original and its chain were', async () => {
  const log = await readWhole(asLog(chained(smallAudit()).toSpliced(3, 1)));
  const clip = await readWhole((await log.export('mcap', { range: { fromNs: 240e6 } })).path);
  const again = await readWhole((await clip.export('mcap')).path);
  expect(again.info).toMatchObject({
    format: 'mcap',
    chain: { status: 'absent' },
    clip_of: { format: 'audit_record', chain: { status: 'broken', line: 4 } },
  });
  expect(await textOf(again.export('report'))).toMatch(
    /Clip of an audit record.*hashes only[^]*original’s hash chain was broken at line 4/,
  );
});

it('keeps a marker from after the last record, unless the export ends earlier', async () => {
  const source = await performed('frame', 'frame', 'frame');
  const markers = [{ id: 'm', timeNs: 60e9, note: 'Afterthought', createdAt: '' }];
  const whole = await readWhole((await source.export('mcap', { markers })).path);
  expect(whole.source.store.header.markers).toEqual(markers);
  const start = await readWhole((await source.export('mcap', { markers, range: { toNs: 150e6 } })).path);
  expect(await textOf(whole.export('report', { markers }))).toContain('Afterthought');
  expect(await textOf(start.export('report', { markers }))).not.toContain('Afterthought');
});

it('never lets a dataset repeat rows or a range replace a whole session, and names the part in the way', async () => {
  const source = await performed('frame', 'submit', 'frame', 'complete');
  const range = { toNs: 250e6 };
  const { path } = await source.export('parquet', { range });
  await source.export('parquet', { path, range: { fromNs: 250e6 } });
  await expect(source.export('parquet', { path })).rejects.toThrow('has rows of session sess_1 already');
  await source.export('parquet', { path, mayReplace: true });

  const clip = await readWhole((await source.export('mcap', { range })).path);
  await expect(clip.export('parquet', { path, mayReplace: true })).rejects.toThrow('has rows of this range');
  for (const table of ['actions', 'steps'])
    expect(readdirSync(join(path, table))).toEqual([expect.stringMatching(/-[0-9a-f]{8}\.parquet$/)]);

  const session = `session ${source.info.sessions[0].id}`;
  await expect(source.export('parquet', { path })).rejects.toThrow(`A part for ${session} exists`);
  const { notes } = await source.export('parquet', { path, mayReplace: true });
  expect(notes).toEqual([`Replaced the dataset’s part for ${session}.`]);
});

it('says in a report of a range that ends in mid-action that it is still running', async () => {
  const source = await performed('submit', 'progress', 'frame', 'complete');
  expect(await textOf(source.export('report', { range: { toNs: 350e6 } }))).toContain(
    '<td>Still running</td>',
  );
  expect(await textOf(source.export('report'))).toContain('<td>302 ms</td>');
});

it('plots the five seconds on either side of a failure, and nothing outside the range', async () => {
  const source = await recorded((session) => {
    session.open();
    for (let step = 0; step <= 200; step++) {
      session.frame({ '<b>_m': [step, -step] });
      session.wait(50);
      if (step === 100)
        session.call(
          'action.submit',
          { action_id: 'a', type: 'wave', params: {} },
          { error: { code: 4002, message: 'AWP_ENVELOPE_EXCEEDED' } },
        );
      session.wait(50);
    }
  });
  const plotIn = async (range) =>
    (await textOf(source.export('report', { range })))
      .split('<h3>')
      .findLast((group) => group.includes('wave rejected'));
  const textsOf = (plot) => [...plot.matchAll(/>([^<>]+)<\/text/g)].map(([, text]) => text.trim());
  const [whole, cut] = [await plotIn(undefined), await plotIn({ fromNs: 8.05e9, toNs: 12.05e9 })];
  expect(textsOf(whole)).toEqual(['-150', '150', '-5 s', '+5 s']);
  expect(textsOf(cut)).toEqual(['-120', '120', '-2 s', '+2 s']);
  expect(whole).toMatch(/<line x1="188.0".*"series-0" d="M5\d\.\d 41\.7h0L.*L322.6 8.0"/s);
  expect(whole).toContain('&#60;b&#62; (m)');
});

it('types a JSON channel for Foxglove by all of its values', async () => {
  const source = await recorded((session) => {
    session.open().frame({ target_m: null, hits: [], never: null });
    session.frame({ target_m: [0.5], hits: [{ id: null }, { id: 7 }], late: true });
  });
  const text = await textOf(source.export('foxglove'));
  const number = { type: 'number' };
  const properties = {
    target_m: { type: 'array', items: number },
    hits: { type: 'array', items: { type: 'object', properties: { id: number } } },
    late: { type: 'boolean' },
  };
  expect(text.match(/\{"type":"object".*?"boolean"\}\}\}/)?.[0]).toBe(
    JSON.stringify({ type: 'object', properties }),
  );
});

it('gives the world’s detail of a failure in the summary and as a place', async () => {
  const source = await recorded((session) => {
    perform(session, [{ what: 'submit', waitMs: 0 }]);
    const status = { action_id: 'a1', state: 'failed', reason: 'world_error', detail: 'Jaw jammed' };
    session.notify('action.status', { ...status, status_seq: 3, ts_mono_ns: session.timeNs });
  });
  expect(source.info.actions).toMatchObject([{ reason: 'world_error', detail: 'Jaw jammed' }]);
  expect(source.query('places', { text: 'jammed' }).places).toMatchObject([
    { label: 'wave · failed · world_error: Jaw jammed' },
  ]);
});
