import { numberedVideo, numberIn, range, withoutSets } from '../support/video.ts';
import { cartUnderControl } from './cart.ts';
import { LEFT_BUMPER, phaseOf, safeSoon, setPad, soon, whileArmed } from './driving.ts';
import { expect, panel, showChannel, test } from './fixtures.ts';
import { seekTo, writeVideoRecording } from './video-recording.ts';

/** The number in the picture, and its width. */
async function shownIn(viewer) {
  const row = await viewer
    .locator('canvas')
    .evaluate((canvas) => [...canvas.getContext('2d').getImageData(0, 0, canvas.width, 1).data]);
  return [numberIn(row, row.length / 4), row.length / 4];
}

const expectShown = (viewer, number, width = 128) =>
  expect.poll(() => shownIn(viewer), { intervals: [10] }).toEqual([number, width]);

test('a video reads back its frame numbers after seeks both ways, with B-frames, and after a change of size', async ({
  studio,
}) => {
  const growing = (encoding) => [
    ...numberedVideo(encoding),
    ...numberedVideo(encoding, { first: 24, frames: 12, width: 192, height: 108 }),
  ];
  const [opening, ...rest] = numberedVideo('h264', { frames: 36 });
  const garbled = Buffer.from(rest[26]).fill(0xff, 8);
  const cameras = [
    { id: 'b_frames', modality: 'x-acme.h264', packets: growing('h264 with B-frames') },
    { id: 'open_groups', modality: 'x-acme.h264', packets: growing('h264 in open groups') },
    { id: 'vp9', modality: 'x-acme.vp9', packets: growing('vp9') },
    { id: 'av1', modality: 'x-acme.av1', packets: growing('av1') },
  ];
  const lossy = [opening, ...rest.map(withoutSets)].with(15, undefined).with(27, garbled);
  const { file, shareOf } = await writeVideoRecording(
    [...cameras, { id: 'lossy', modality: 'x-acme.blob', packets: lossy }],
    1e8,
  );
  const { page } = await studio({ launch: { files: [file] } });
  const seek = (number) => page.getByLabel('Time cursor').evaluate(seekTo, shareOf(number));

  for (const { id } of cameras) {
    const viewer = await showChannel(page, id);
    for (const number of [
      19,
      2,
      ...(id === 'b_frames' || id === 'open_groups' ? range(8, 14) : [3]),
      35,
      25,
      23,
    ]) {
      await seek(number);
      await expectShown(viewer, number, number < 24 ? 128 : 192);
    }
  }

  const viewer = await showChannel(page, 'lossy');
  await viewer.getByRole('button', { name: 'Payload layout' }).click();
  await page.getByLabel('Video codec').selectOption('h264');
  await expectShown(viewer, 14);
  await expect(viewer.getByRole('note')).toHaveText(
    'A frame was lost. The picture is held until the next keyframe.',
  );
  await seek(25);
  await expectShown(viewer, 25);
  await expect(viewer.getByRole('note')).toBeHidden();
  await seek(30);
  await expect(viewer.getByRole('note')).toContainText(
    'A frame is not H.264 that can be decoded. The picture is held',
  );
  await expectShown(viewer, 26);
});

test('driving by live video stops at a lost frame, and can begin again at the next keyframe', async ({
  studio,
  scriptedWorld,
  later,
}) => {
  const packets = numberedVideo('h264', { frames: 12 });
  // It joins in mid-group. While `isLossy`, only the frames that depend on a lost one come.
  let [sent, isLossy] = [5, false];
  const nextPacket = () => packets[isLossy ? 6 + (sent++ % 6) : sent++ % 12];
  const { page, heard } = await cartUnderControl(
    { studio, scriptedWorld, later },
    { modality: 'x-acme.h264', nextPacket },
  );
  const view = panel(page, 'Driving view');

  await whileArmed(page, async () => {
    await setPad(page, { axes: [0, -1, 0, 0], held: [LEFT_BUMPER] });
    await soon(() => heard.at(-1).v_mps).toBeGreaterThan(0);
    isLossy = true;
    await safeSoon(() => heard.at(-1)).toBe('cancel');
  });
  expect(heard.at(-2)).toEqual({ v_mps: 0 });
  await expect(view.getByRole('note')).toContainText('A frame was lost');
  await expect(page.getByRole('button', { name: 'Arm', exact: true })).toBeHidden();

  isLossy = false;
  await expect(view.getByRole('note')).toBeHidden();
  await whileArmed(page, () => expect(phaseOf(page)).toHaveText('Armed'));
});
