import { seekTo, writeVideoRecording } from '../e2e/video-recording.ts';
import { packetsFrom } from '../support/video.ts';
import { atMost, inTurns, median, report } from './figures.ts';
import { homeShowing, pane, test } from './fixtures.ts';

const GROUP = 60;
const GROUPS = 5;
const ROUNDS = 15;

/** Runs in the page: decodes one group as fast as WebCodecs will, and draws nothing. */
async function decodeBare(group) {
  const { packets, codec } = globalThis.bare;
  const startMs = performance.now();
  const decoder = new VideoDecoder({ output: (frame) => frame.close(), error: reportError });
  decoder.configure({ codec });
  packets[group].forEach((data, timestamp) =>
    decoder.decode(new EncodedVideoChunk({ type: timestamp === 0 ? 'key' : 'delta', timestamp, data })),
  );
  await decoder.flush();
  decoder.close();
  return performance.now() - startMs;
}

/** Runs in the page: `timed` resolves with the time from the next move of the cursor to the next picture on a canvas. */
function timeNextSeek() {
  const { prototype } = CanvasRenderingContext2D;
  const { drawImage } = prototype;
  let startMs;
  addEventListener('input', () => (startMs = performance.now()), { capture: true, once: true });
  globalThis.timed = new Promise((resolve) => {
    prototype.drawImage = function (...args) {
      drawImage.apply(this, args);
      if (this.canvas.width !== 1920) return;
      prototype.drawImage = drawImage;
      resolve(performance.now() - startMs);
    };
  });
}

for (const [name, bFrames] of [
  ['', 0],
  [' with B-frames', 3],
])
  test(`seek in 1080p H.264${name}`, async ({ studio }) => {
    const picture = [
      '-f',
      'lavfi',
      '-i',
      'testsrc2=size=1920x1080:rate=30',
      '-frames:v',
      String(GROUP * GROUPS),
    ];
    const encoder = [
      '-c:v',
      'libx264',
      '-preset',
      'veryfast',
      '-b:v',
      '8M',
      '-bf',
      String(bFrames),
      '-g',
      String(GROUP),
      '-sc_threshold',
      '0',
    ];
    const packets = packetsFrom([...picture, ...encoder], 'h264');
    const { file, shareOf } = await writeVideoRecording(
      [{ id: 'camera', modality: 'x-bench.h264', packets }],
      1e8,
    );
    const home = homeShowing([pane(1, 'image', { channel: 'camera' })], undefined, 'test/Cameras');
    const { page } = await studio({ launch: { files: [file] }, home });
    const slider = page.getByLabel('Time cursor');
    await slider.evaluate(seekTo, shareOf(1));
    await page.getByText('1920×1080').waitFor();
    await page.evaluate(
      ([all, length]) => {
        const bytes = all.map((text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)));
        const groups = Array.from({ length: all.length / length }, (_, at) =>
          bytes.slice(at * length, (at + 1) * length),
        );
        globalThis.bare = { packets: groups, codec: 'avc1.640028' };
      },
      [packets.map((packet) => packet.toString('base64')), GROUP],
    );

    // Each seek is to the last frame of another group, so that all of it has to be decoded.
    let group = 0;
    const times = await inTurns(ROUNDS, {
      async ours() {
        group = (group + 2) % GROUPS;
        await page.waitForTimeout(300);
        await page.evaluate(timeNextSeek);
        await slider.evaluate(seekTo, shareOf((group + 1) * GROUP - 1.5));
        return page.evaluate(() => globalThis.timed);
      },
      async bare() {
        await page.waitForTimeout(300);
        return page.evaluate(decodeBare, group);
      },
    });
    report(`Seek in 1080p H.264${name} to drawn`, 'ms', median(times.ours), {
      baseline: median(times.bare),
      against: 'WebCodecs on the same group',
      target: atMost(1.5),
    });
  });
