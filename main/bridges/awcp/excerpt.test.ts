import { hash, randomBytes } from 'node:crypto';
import { expect, it } from 'vitest';
import { LIMITS } from '#shared/base/limits.ts';
import { unzipped } from '#test/support/executors.ts';
import { jpegDeclaring } from '#test/support/pictures.ts';
import { MS, recordedSession } from '#test/support/recorded-session.ts';
import { smallManifest, smallReady } from '#test/support/small-world.ts';

const PICTURE = jpegDeclaring(8, 8);

/** Ten seconds with a frame of each channel in each, and a refused action in the second and the ninth. */
function record() {
  const manifest = smallManifest();
  manifest.observation_channels.push({
    ...manifest.observation_channels[0],
    id: 'eye',
    modality: 'image/jpeg',
  });
  const { granted } = smallReady();
  granted.channels.push({ channel: 'eye', rate_hz: 10, channel_id: 2 });
  const session = recordedSession().open({
    manifest,
    granted,
    stream_endpoints: [{ binding: 'ws', url: 'ws://robot.lab:9/stream' }, { binding: 'inline' }],
  });
  for (let second = 1; second <= 10; second++) {
    session.wait(1000);
    session.frame({ second });
    session.frame(PICTURE, { channel_id: 2 });
    const error = { code: 3002, message: 'AWP_BUSY', data: { retryable: true } };
    if (second === 2 || second === 9)
      session.call('action.submit', { action_id: `at-${second}`, type: 'wave', params: {} }, { error });
  }
  return session;
}

async function excerptOf({ service }, choices) {
  const { listing, archive } = await service.runJob('excerpt', ['source'], {
    hasObservations: true,
    hasPictures: false,
    ...choices,
  });
  const files = await unzipped(Buffer.from(archive));
  const lines = (name) =>
    String(files[`recording/${name}`])
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { listing, archive, files, lines, text: Object.values(files).join() };
}

it('lists exactly what its archive holds', async () => {
  const { listing, archive, files } = await excerptOf(record(), { hasPictures: true });
  const held = Object.entries(files).map(([name, { length }]) => ({ name, bytes: length }));
  expect(held).toEqual([...listing.files, { name: 'review/', bytes: 0 }]);
  expect([listing.archiveBytes, listing.checksum]).toEqual([archive.length, hash('sha256', archive)]);
});

it('holds nothing of what happened outside its range, and no address', async () => {
  const session = record();
  session.hangUp();
  const { files, lines, text } = await excerptOf(session, { range: { fromNs: 7500 * MS } });
  expect(JSON.parse(files['recording/summary.json']).actions).toMatchObject([
    { id: 'at-9', state: 'rejected', reason: 'AWP_BUSY' },
  ]);
  expect(lines('observations.jsonl').map(({ payload }) => payload.second)).toEqual([8, 9, 10]);
  expect(text).toContain('[redacted:address]');
  for (const hidden of ['at-2', 'robot.lab', '127.0.0.1']) expect(text).not.toContain(hidden);
});

it('holds pictures and observations only if they are asked for', async () => {
  const session = record();
  const { files, lines } = await excerptOf(session, { hasObservations: false, hasPictures: true });
  const pictures = lines('observations.jsonl').map(({ picture }) => picture);
  expect(pictures).toEqual(pictures.map(() => expect.stringMatching(/^pictures\/[\d.]+\.jpg$/)));
  expect(files[`recording/${pictures[0]}`]).toEqual(PICTURE);
  expect(Object.keys(files)[3]).toBe('recording/observations.jsonl');
  expect(Object.keys((await excerptOf(session, { hasObservations: false })).files).join()).not.toMatch(
    /pictures|observations/,
  );
});

it('is refused past its limit', async () => {
  const session = record();
  session.frame({ noise: randomBytes(LIMITS.excerptBytes / 2).toString('hex') });
  await expect(excerptOf(session)).rejects.toThrow('larger than 16 MiB');
});
