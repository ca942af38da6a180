import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BatchBuilder } from '#main/recording/batch.ts';
import { builtDataClient } from './reference-recording.ts';
import { HELLO, manifestOf, openingOf, readyOf, signalChannel, videoChannel } from './terms.js';

export const EPISODE_FPS = 30;
const CHANNELS = [signalChannel(EPISODE_FPS), videoChannel(EPISODE_FPS)];

/** Moving pictures with a camera's grain, as numbered JPEG files. Returns their bytes. */
function writePictures(folder, count, size) {
  mkdirSync(folder);
  const source = `testsrc2=size=${size}:rate=${EPISODE_FPS},noise=alls=6:allf=t`;
  execFileSync('ffmpeg', [
    '-v',
    'error',
    '-f',
    'lavfi',
    '-i',
    source,
    '-frames:v',
    String(count),
    '-q:v',
    '4',
    '-start_number',
    '0',
    join(folder, '%d.jpg'),
  ]);
  return Array.from({ length: count }, (_, at) => readFileSync(join(folder, `${at}.jpg`)));
}

/** A drive with an episode for each ending. The operator rests for the first `idleFrames` of each. */
export async function writeEpisodes(root, endings, { frames, size, idleFrames = 0 }) {
  const [service, file, pictures] = [builtDataClient(root), join(root, 'drive.mcap'), join(root, 'pictures')];
  const jpegs = writePictures(pictures, frames, size);
  const batch = new BatchBuilder();
  let [timeNs, id, seq] = [0, 0, 0];
  const add = (entry) => batch.add(++timeNs, { connection: 1, ...entry });
  const call = (method, params, result) => {
    for (const [author, body] of Object.entries({
      agent: { id: ++id, method, params },
      world: { id, result },
    }))
      add({ kind: 'message', author, text: JSON.stringify({ jsonrpc: '2.0', ...body }) });
  };
  const send = (author, channel_id, payload) =>
    add({
      kind: 'frame',
      author,
      binding: 'inline',
      frame: { channel_id, seq, ts_mono_ns: timeNs, flags: 1, payload },
    });
  const studio = (event) => add({ kind: 'studio', author: 'studio', ...event });
  const json = (value) => Buffer.from(JSON.stringify(value));
  const task = { content: [{ type: 'text', text: 'Park the cart at the dock' }] };
  call('initialize', HELLO, manifestOf(CHANNELS));
  call(
    'session.open',
    openingOf(CHANNELS, { embodiment: 'cart', task }),
    readyOf(CHANNELS, { isAgent: true }),
  );
  const accepted = {
    action_id: 'a',
    state: 'accepted',
    status_seq: 1,
    ts_mono_ns: timeNs,
    received_ts_mono_ns: timeNs,
  };
  call('action.submit', { action_id: 'a', type: 'roll', params: {} }, accepted);
  studio({ event: 'armed', embodiment: 'cart', type: 'roll' });
  await service.create('drive', { file }, 1790000000000000000n);
  for (const [at, mark] of endings.entries()) {
    for (let frame = 0; frame < frames; frame++) {
      timeNs = Math.round((++seq * 1e9) / EPISODE_FPS);
      send('world', 1, json({ q_rad: [0, 1, 2, 3, 4, 5].map((joint) => Math.sin(seq / 20 + joint)) }));
      send('world', 2, jpegs[frame]);
      send('agent', 3, json({ v_mps: frame < idleFrames ? 0 : 0.5 + 0.4 * Math.sin(seq / 20) }));
      timeNs += 1e6;
      if (frame === 0) studio({ event: 'episode', episode: at + 1, mark: 'start' });
    }
    timeNs += 30e6;
    studio({ event: 'episode', episode: at + 1, mark });
    await service.append('drive', batch.take());
  }
  call('session.close', undefined, {});
  await service.append('drive', batch.take());
  await service.close('drive');
  await service.stop();
  return { file, pictures };
}
