import './audio.css';
import { Volume2, VolumeX } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import type { FrameView } from '#shared/api/queries.ts';
import type { Frame } from '#shared/awp/frames.ts';
import { messageOf } from '#shared/base/problem.ts';
import { levelDb, type Sound } from '#shared/codecs/kinds/sound.ts';
import { decoderOf, layoutKeysOf } from '#shared/codecs/registry.ts';
import { useRecentFrames } from '../../sdk/recent-frames.ts';
import { IconButton } from '../../ui/Button.tsx';
import { ChannelFrame, channelViewer } from '../../sdk/views/ChannelFrame.tsx';
import { ChannelLayout } from '../../sdk/views/ChannelLayout.tsx';
import { useColorScheme } from '../../ui/colors.ts';
import { DELTA_REASON, FrameBytes } from '../../ui/FrameBytes.tsx';
import { useSize } from '../../ui/use-size.ts';
import { Player } from './player.ts';
import { drawWaveform, WAVEFORM_SECONDS } from './waveform.ts';

const FLOOR_DB = -60;
const MAX_FRAMES = 600;

type DecodedAudio = { sound: Sound } | { frame: Frame; reason: string };

const soundsOf = (items: DecodedAudio[]) => items.flatMap((item) => ('sound' in item ? [item.sound] : []));

export default channelViewer(function AudioPanel({ channel }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [player, setPlayer] = useState<Player>();
  const [newest, setNewest] = useState<DecodedAudio>();
  const [boxRef, box] = useSize();
  const scheme = useColorScheme();
  useEffect(() => () => player?.close(), [player]);

  const read = ({ frame, isDelta }: FrameView): DecodedAudio => {
    if (isDelta) return { frame, reason: DELTA_REASON };
    try {
      return { sound: decoderOf(channel, 'audio')(frame.payload) };
    } catch (error) {
      return { frame, reason: messageOf(error) };
    }
  };
  useRecentFrames({
    channel: channel.id,
    limit: Math.min(MAX_FRAMES, Math.ceil(WAVEFORM_SECONDS * (channel.rate_hz ?? 50)) + 1),
    intervalMs: 40,
    key: [channel.schema, box, scheme],
    read,
    show(items, added) {
      if (canvas.current) drawWaveform(canvas.current, soundsOf(items));
      for (const sound of soundsOf(added)) player?.play(sound);
      setNewest(
        items.findLast((item) => !('reason' in item) || item.reason !== DELTA_REASON) ?? items.at(-1),
      );
    },
  });

  const fault = newest && 'reason' in newest ? newest : undefined;
  const level = newest && 'sound' in newest ? levelDb(newest.sound) : -Infinity;
  const tools = (
    <>
      <ChannelLayout channel={channel} keys={layoutKeysOf(channel, 'audio')} />
      <IconButton
        icon={player ? Volume2 : VolumeX}
        label="Play sound"
        aria-pressed={player !== undefined}
        onClick={() => setPlayer(player ? undefined : new Player())}
      />
    </>
  );
  return (
    <ChannelFrame channel={channel} tools={tools}>
      {fault && <FrameBytes {...fault} tone="fault" />}
      <div className="fill" ref={boxRef} hidden={fault !== undefined}>
        <canvas
          ref={canvas}
          className="audio-wave"
          role="img"
          aria-label={`The last ${WAVEFORM_SECONDS} seconds`}
          width={box.width * devicePixelRatio}
          height={box.height * devicePixelRatio}
        />
      </div>
      {!fault && (
        <div className="toolbar audio-level">
          <span className="muted">Level</span>
          <progress
            className="grow"
            aria-label="Level"
            max={-FLOOR_DB}
            value={Math.max(0, level - FLOOR_DB)}
          />
          <output className="mono" aria-live="off">
            {Number.isFinite(level) ? `${level.toFixed(1)} dBFS` : 'silent'}
          </output>
        </div>
      )}
    </ChannelFrame>
  );
});
