import { useState } from 'react';
import type { FrameView } from '#shared/api/queries.ts';
import type { Frame } from '#shared/awp/frames.ts';
import { toProblem } from '#shared/base/problem.ts';
import { markDrawn, useFrameWatch } from '../../sdk/frames.ts';
import { useSourceInfo } from '../../sdk/source.ts';
import { DELTA_REASON, FrameBytes } from '../../ui/FrameBytes.tsx';
import type { Tone } from '../../ui/messages.tsx';
import { decoder } from './decoder.ts';
import type { DecodeRequest, NumberedImage } from './decoding.ts';

interface StillFeedProps extends Omit<DecodeRequest, 'payload'> {
  intervalMs: number;
  /** It is called with nothing while there is no picture to show. */
  onPicture: (picture?: NumberedImage, view?: FrameView) => void;
}

/** Decodes the frame at the cursor and hands it over, or else shows its bytes. */
export function StillFeed({ channel, colorMap, range, intervalMs, onPicture }: StillFeedProps) {
  const { id } = useSourceInfo();
  const [undrawn, setUndrawn] = useState<{ frame: Frame; reason: string; tone?: Tone }>();
  const fallBack = (bytes: typeof undrawn) => {
    setUndrawn(bytes);
    onPicture();
  };
  const show = async (view: FrameView | undefined) => {
    if (!view) return;
    const { frame } = view;
    if (view.isDelta) {
      fallBack({ frame, reason: DELTA_REASON });
      return;
    }
    try {
      const image = await decoder.decodeImage({ channel, payload: frame.payload, colorMap, range });
      onPicture({ ...image, seq: frame.seq }, view);
      setUndrawn(undefined);
      markDrawn(id, view);
    } catch (error) {
      fallBack({ frame, reason: toProblem(error).detail ?? '', tone: 'fault' });
    }
  };
  useFrameWatch(channel.id, intervalMs, show, [channel.schema, colorMap, range]);
  return undrawn && <FrameBytes {...undrawn} />;
}
