import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { declined } from '#shared/base/problem.ts';
import { isPicture, isVideo } from '#shared/codecs/registry.ts';
import type { Track } from '../../recording/track.ts';
import type { Exporter, ExportRun } from './export-run.ts';
import { copyVideo } from './mp4-copy.ts';
import { encodeStills } from './mp4-encode.ts';

function chooseChannel(run: ExportRun): { channel: Channel; track: Track } {
  const choices = run.source.store.channels.flatMap(({ channel: id, track }) => {
    const channel = run.declaredAt(id, run.range.toNs);
    return channel && isPicture(channel) ? [{ channel, track }] : [];
  });
  const asked = run.channel ?? (choices.length === 1 ? choices[0]?.channel.id : undefined);
  const chosen = choices.find(({ channel }) => channel.id === asked);
  if (chosen) return chosen;
  const names = choices.map(({ channel }) => channel.id).join(', ');
  throw declined(
    asked === undefined ? 'An MP4 holds one picture channel' : `There are no pictures on “${asked}”`,
    {
      detail: names ? `The channels with pictures are: ${names}.` : 'This source has no pictures.',
      advice: names && 'Choose one of them.',
      commandAdvice: names && 'Name one of them with --channel.',
    },
  );
}

/** Frames keep the times at which they were captured, which in lockstep are the world's. */
export const writeMp4: Exporter = async (run, path) => {
  const { channel, track } = chooseChannel(run);
  const frames = await (isVideo(channel)
    ? copyVideo(run, channel, path)
    : encodeStills(run, channel, track, path));
  if (frames === 0)
    throw declined(`“${channel.id}” has no pictures to export`, {
      detail: run.notes.join(' ') || 'It has no frames in that range.',
    });
};
