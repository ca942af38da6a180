import { appendFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { readWhole } from '#test/support/files.ts';
import { eventually } from '#test/support/links.ts';
import { asLog, chained, fileWith, payloadOf, smallAudit } from '#test/support/logs.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { dataService } from '#test/support/recorded-session.ts';
import { SESSION_TOKEN } from '#test/support/small-world.ts';
import { HashChain } from './hash-chain.ts';

const LINES = chained(smallAudit());
const TEXT = `${LINES.join('\n')}\n`;
/** It ends within line 10, the action's completion. */
const CUT = LINES.slice(0, 10).join('\n').slice(0, -30);
const WHOLE = {
  channels: [{ name: 'joints', modality: 'proprio/json', frames: 3 }],
  actions: [{ id: 'a', type: 'wave', state: 'completed' }],
};
const SOUND = {
  ...WHOLE,
  format: 'audit_record',
  complete: true,
  chain: { status: 'intact' },
  skipped_lines: [],
};
const infoOf = async (content) => (await readWhole(fileWith(content))).info;
const textAt = (log, line) =>
  log.query('record', { timeNs: log.query('places', { text: `line ${line}` }).places[0].timeNs }).text;

it.each(
  Object.entries({
    'as written': TEXT,
    'with CRLF': TEXT.replaceAll('\n', '\r\n'),
    'with a BOM': `\ufeff${TEXT}`,
    'with blank lines': `\n${LINES.join('\n \r\n\n')}\n\n`,
    'without a last newline': TEXT.trimEnd(),
    gzipped: gzipSync(TEXT),
    'gzipped in two parts': Buffer.concat([gzipSync(TEXT.slice(0, 900)), gzipSync(TEXT.slice(900))]),
  }),
)('reads a log %s', async (_, content) => {
  expect(await infoOf(content)).toMatchObject(SOUND);
});

describe('the hash chain', () => {
  it('hashes a line as awp-sim does', () => {
    const chain = new HashChain();
    const header =
      '{"class":"audit_record","ts_mono_ns":0,"direction":"world","kind":"header","body":{},"prev_hash":null}';
    chain.link(Buffer.from(header), 1, null, true);
    chain.link(
      Buffer.from('{}'),
      2,
      '49a238f85aca7d17b171fcf92fcf65eb5abeda1997622f00c21501809a3a789a',
      false,
    );
    expect(chain.status).toEqual({ status: 'intact' });
  });

  it('locates any one changed byte before the last line', async () => {
    const before = TEXT.length - LINES.at(-1).length - 1;
    await fc.assert(
      fc.asyncProperty(fc.nat(before - 1), async (at) => {
        fc.pre(TEXT[at] !== '\n');
        const line = TEXT.slice(0, at).split('\n').length;
        const { chain } = await infoOf(
          TEXT.slice(0, at) + (TEXT[at] === '7' ? '8' : '7') + TEXT.slice(at + 1),
        );
        expect(chain.status).toBe('broken');
        expect([line, line + 1]).toContain(chain.line);
      }),
      { seed: 4, numRuns: 60 },
    );
  });

  it('names the line after one that was removed', async () => {
    expect((await infoOf(LINES.toSpliced(4, 1).join('\n'))).chain).toEqual({ status: 'broken', line: 5 });
  });

  it('begins anew with each log of several that were joined', async () => {
    const log = await readWhole(fileWith(TEXT + TEXT));
    expect(log.info).toMatchObject({
      chain: { status: 'intact' },
      notes: [expect.stringMatching(/joins 2 logs.*line 13.*nothing ties/)],
    });
    expect(log.query('findings')).toEqual([]);
    const tampered = await infoOf(TEXT + LINES.toSpliced(4, 1).join('\n'));
    expect(tampered.chain).toEqual({ status: 'broken', line: 17 });
    const unchained = smallAudit().map((record) => JSON.stringify(record));
    expect((await infoOf(TEXT + unchained.join('\n'))).chain).toEqual({ status: 'absent' });
  });

  it('tells a missing start from a changed line', async () => {
    const log = await readWhole(asLog(LINES.slice(4)));
    expect(log.query('findings')).toMatchObject([{ title: 'The start of the log is missing', line: 1 }]);
  });

  it('is absent from a log that has none', async () => {
    const text = smallAudit()
      .map((record) => JSON.stringify(record))
      .join('\n');
    expect(await infoOf(text)).toMatchObject({ ...WHOLE, chain: { status: 'absent' } });
  });
});

describe('a fault costs only itself', () => {
  it.each([0, 4])('a bad line before line %i', async (index) => {
    const info = await infoOf(LINES.toSpliced(index, 0, 'Traceback (most recent call last):').join('\n'));
    expect(info).toMatchObject({ ...SOUND, complete: false, skipped_lines: [index + 1] });
  });

  it('half a last line', async () => {
    const info = await infoOf(CUT);
    expect(info).toMatchObject({
      complete: false,
      skipped_lines: [10],
      actions: [{ state: 'executing' }],
      channels: WHOLE.channels,
    });
    expect(info.losses).toEqual(['The file ends in the middle of line 10.']);
  });

  it('a gzip stream that is cut short', async () => {
    const info = await infoOf(gzipSync(TEXT).subarray(0, -12));
    expect(info).toMatchObject({ complete: false, channels: WHOLE.channels });
    expect(info.losses[0]).toContain('gzip');
  });

  it('a stamp that is years out', async () => {
    const records = smallAudit();
    records[4].ts_mono_ns = 4e15;
    expect((await infoOf(chained(records).join('\n'))).to_s).toBeCloseTo(0.4);
  });

  it('a payload that does not match its hash', async () => {
    const records = smallAudit({ isBundle: true });
    records[4].body.payload_b64 = payloadOf(9).toString('base64');
    expect(await infoOf(chained(records).join('\n'))).toMatchObject({
      ...WHOLE,
      payloads: { checked: 3, mismatched_lines: [5] },
    });
  });
});

it('reads the dialect that logs `in`, `out` and `control`, and begins at the result of the open', async () => {
  const directions = { agent: 'in', world: 'out' };
  const records = smallAudit()
    .toSpliced(1, 1)
    .map(({ direction, kind, body: { flags, ...body }, ...rest }) => ({
      ...rest,
      direction: kind === 'header' ? 'internal' : directions[direction],
      kind: kind === 'message' ? 'control' : kind,
      body,
    }));
  const log = await readWhole(asLog(chained(records)));
  expect(log.info).toMatchObject(SOUND);
  expect(log.query('findings')).toEqual([]);
});

it('reads a trace that begins in the middle of a session', async () => {
  const lines = smallAudit()
    .slice(5)
    .filter(({ kind }) => kind === 'message')
    .map(({ direction, body }) => ({ from: direction, step: '', msg: body }));
  const { info } = await readWhole(
    asLog([{ marker: 'continued', given: { status_seq: 0 } }, ...lines].map((line) => JSON.stringify(line))),
  );
  expect(info).toMatchObject({ format: 'trace', actions: WHOLE.actions, chain: { status: 'absent' } });
});

it('keeps a message’s text to the digit, and takes out a token that the log left in', async () => {
  const text = TEXT.replace('"times":2', '"times":1790000000123456789, "}":"\\"{"').replace(
    '[redacted:sha256:579fc386]',
    SESSION_TOKEN,
  );
  const log = await readWhole(fileWith(text));
  expect(textAt(log, 6)).toContain('"times":1790000000123456789, "}":"\\"{"');
  expect(textAt(log, 3)).toMatch(/"session_token":"\[redacted/);
});

it.each(
  [
    ['', 'empty'],
    ['#ROSBAG V2.0\nE\0\0\0', 'a ROS 1 bag'],
    ['RRF2\0\0\0', 'binary data that begins with “RRF2”'],
    [`run.jsonl${'\0'.repeat(503)}${TEXT}`, 'if it is an archive, unpack it first'],
    [Buffer.from('28b52ffd0058', 'hex'), 'compressed with zstd'],
    ['a-token\n', 'plain text.'],
    ['time,x\n1,2\n', 'a CSV table'],
    [JSON.stringify(smallAudit(), null, 2), 'one JSON document'],
    ['{"level":"info"}\n'.repeat(30), 'JSON Lines of some other kind'],
    [Buffer.from(`\ufeff${TEXT}`, 'utf16le'), 'UTF-16'],
    [gzipSync('<html>'), 'HTML'],
  ].map(([content, kind]) => ({ content, kind })),
)('says that a file seems to be $kind', async ({ content, kind }) => {
  await expect(infoOf(content)).rejects.toMatchObject({ problem: { detail: expect.stringContaining(kind) } });
});

describe('in the data worker', () => {
  async function opened(...paths) {
    const service = dataService();
    await service.openLibrary(scratchFolder());
    const ids = [];
    const open = (path) => ids.push(path) && service.read(path, path);
    for (const path of paths) await open(path);
    onTestFinished(() => Promise.all(ids.map((id) => service.news.has(id) && service.close(id))));
    const until = (id, status) =>
      eventually(() => expect(service.news.get(id)?.status).toMatchObject(status));
    return { service, open, until };
  }

  it('follows a log as it grows, and says so if it is cut back', async () => {
    const path = fileWith(CUT);
    const { service, until } = await opened(path);
    await until(path, { phase: 'read', skippedLines: [10] });
    appendFileSync(path, TEXT.slice(CUT.length));
    await until(path, { phase: 'following', isComplete: true, chain: { status: 'intact' } });
    expect(service.query(path, 'actions', { limit: 1 }, 'live').actions[0].latest.state).toBe('completed');
    truncateSync(path, 10);
    await until(path, { phase: 'failed', problem: { title: expect.stringContaining('shortened') } });
  });

  it('answers before a log has been read to its end, and keeps that when the reading is stopped', async () => {
    const path = fileWith(TEXT + `${LINES[3]}\n`.repeat(150_000));
    const { service, until } = await opened(path);
    await until(path, { format: 'audit_record' });
    await service.stopReading(path);
    const { status } = service.news.get(path);
    expect([status.phase, status.isComplete, status.readBytes < status.totalBytes]).toEqual([
      'stopped',
      false,
      true,
    ]);
    expect(service.query(path, 'actions', { limit: 1 }, 'live').total).toBe(1);

    const clip = join(scratchFolder(), 'clip.mcap');
    const unread = expect.arrayContaining([expect.stringContaining('had been read')]);
    const input = { request: { format: 'mcap', path: clip }, markers: [] };
    expect(await service.runJob('export', [path], input)).toEqual(unread);
    expect((await readWhole(clip)).info.losses).toEqual(unread);
  });
});
