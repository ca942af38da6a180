import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { peer } from '../../support/environment.ts';
import { packetsFrom } from '../../support/video.ts';

/** The middle of the picture is magenta, which neither program has in its own colours. */
export const isPictureColor = ([blue, green, red]) => red > 225 && blue > 225 && green < 60;

/** Video in groups of a second, a cloud of `points` at 10 Hz, transforms, and joints at 1 kHz. */
export function writeForeignLog(path, { seconds, points, videoSize, videoRate }) {
  const picture = `testsrc2=s=${videoSize}:r=30:d=2,hue=s=0.3,drawbox=iw/4:ih/4:iw/2:ih/2:magenta:t=fill`;
  const encoder = ['-c:v', 'libx264', '-bf', '0', '-g', '30', '-b:v', videoRate];
  const packets = packetsFrom(['-f', 'lavfi', '-i', picture, ...encoder], 'h264');
  execFileSync(
    peer('python'),
    [join(import.meta.dirname, 'write_foreign.py'), path, seconds, points].map(String),
    {
      input: JSON.stringify(packets.map((packet) => packet.toString('base64'))),
    },
  );
}
