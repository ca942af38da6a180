// The agent that the soak records through a tap, and its world.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder, start, startServer } from '../support/processes.ts';
import { packetsFrom } from '../support/video.ts';

export const VIDEO = { width: 640, height: 360, framesPerSecond: 25 };

export function startVideoWorld(auditDir) {
  const { width, height, framesPerSecond } = VIDEO;
  const picture = [
    '-f',
    'lavfi',
    '-i',
    `testsrc2=size=${width}x${height}:rate=${framesPerSecond}:duration=1`,
  ];
  const encoder = ['-c:v', 'libx264', '-preset', 'veryfast', '-b:v', '1M', '-bf', '0'];
  const packets = packetsFrom([...picture, ...encoder], 'h264');
  const file = join(scratchFolder(), 'packets.json');
  writeFileSync(file, JSON.stringify(packets.map((packet) => packet.toString('base64'))));
  return startServer(process.execPath, [join(import.meta.dirname, 'video-world.js'), file, auditDir], {});
}

export function startAgent(tapUrl, otlpUrl) {
  const { child, ended } = start(process.execPath, [join(import.meta.dirname, 'agent.js'), tapUrl, otlpUrl]);
  return {
    /** Resolves with the key of each action and span that it sent, and with what it said if it failed. */
    async stop() {
      child.kill('SIGTERM');
      const { code, stdout, stderr } = await ended;
      return { keys: stdout.split('\n').filter(Boolean), failure: code === 0 ? undefined : stderr };
    },
  };
}
