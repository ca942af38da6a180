import { Hourglass, VideoOff } from 'lucide-react';
import { use, useEffect, useId, useLayoutEffect, useRef, useState } from 'react';
import type { Cursor, QueryArgs } from '#shared/api/queries.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { clamp } from '#shared/base/clamp.ts';
import type { VideoHold } from '#shared/codecs/kinds/video.ts';
import { markDrawn, useEnding } from '../../sdk/frames.ts';
import { query, useWatch } from '../../sdk/query.ts';
import { useSourceInfo } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { UndecodedContext } from '../../ui/FrameBytes.tsx';
import { Empty, Note } from '../../ui/messages.tsx';
import { decoder } from './decoder.ts';
import type { NumberedImage } from './decoding.ts';

interface VideoFeedProps {
  channel: Channel;
  intervalMs: number;
  /** It is called with nothing while there is no picture to show. */
  onPicture: (picture?: NumberedImage) => void;
}

/** A decoder's threads each take a packet before the first gives a picture. */
const SPARE_PACKETS = clamp(navigator.hardwareConcurrency, 2, 12);

type Held = VideoHold & { hasPicture: boolean };

/** A held picture is no view to drive by, so the driving view is told at once. */
function HoldNotice({ cause, detail, hasPicture }: Held) {
  const onUndecoded = use(UndecodedContext);
  useLayoutEffect(() => onUndecoded?.(), [onUndecoded]);
  if (hasPicture)
    return (
      <div className="video-hold">
        <Note tone="warn">{detail} The picture is held until the next keyframe.</Note>
      </div>
    );
  const isFault = cause === 'undecodable';
  return (
    <div className="panel cover">
      <Empty
        icon={isFault ? VideoOff : Hourglass}
        title={isFault ? 'Cannot decode this video' : 'Waiting for a keyframe'}
      >
        {detail}
      </Empty>
    </div>
  );
}

/** Decodes a video up to the cursor, hands over each new picture, and says when it has none. */
export function VideoFeed({ channel, intervalMs, onPicture }: VideoFeedProps) {
  const { id, kind } = useSourceInfo();
  const viewer = useId();
  const awaitsMore = useEnding() === undefined && kind !== 'file';
  const codec = typeof channel.schema.codec === 'string' ? channel.schema.codec : undefined;
  const [held, setHeld] = useState<Held>();
  const decoded = useRef<QueryArgs<'video'>['decoded'] & { fault?: string; hasPicture: boolean }>(undefined);
  const lastPull = useRef<Promise<unknown>>(undefined);

  useEffect(
    () => () => {
      const close = () => {
        decoded.current = undefined;
        return decoder.closeVideo(viewer);
      };
      attempt((lastPull.current = Promise.allSettled([lastPull.current]).then(close)));
    },
    [viewer, id, codec],
  );

  const hold = (next: Held | undefined) =>
    setHeld((known) => (JSON.stringify(known) === JSON.stringify(next) ? known : next));

  const pull = async (cursor: Cursor, isCurrent: () => boolean, isParallel = !awaitsMore): Promise<void> => {
    const before = decoded.current;
    const spare = isParallel ? SPARE_PACKETS : 0;
    const view = await query(
      id,
      'video',
      { channel: channel.id, codec, decoded: before, awaitsMore, spare },
      cursor,
    );
    if (!isCurrent()) return;
    const picture = view?.picture;
    if (!picture) {
      decoded.current = undefined;
      hold(view?.hold && { ...view.hold, hasPicture: false });
      onPicture();
      return;
    }
    const { keyNs, fedNs, order, goesOn, seq } = picture;
    if (!goesOn || order !== before?.order || fedNs !== before.fedNs) {
      const { bitmap, ...played } = await decoder.playVideo(viewer, { ...picture, isParallel });
      // A bad frame takes with it the good ones that were being decoded beside it.
      if (played.fault && isParallel && !(goesOn && before?.fault)) {
        bitmap?.close();
        decoded.current = undefined;
        return pull(cursor, isCurrent, false);
      }
      decoded.current = { keyNs, fedNs, order, ...played, hasPicture: bitmap !== undefined };
      onPicture(bitmap && { bitmap, seq });
    }
    const { fault, hasPicture = false } = decoded.current ?? {};
    const reason: VideoHold | undefined = fault ? { cause: 'undecodable', detail: fault } : view.hold;
    hold(reason && { ...reason, hasPicture });
    if (!fault) markDrawn(id, picture);
  };
  // An answer leaves out what the decoder has, so a run that was overtaken must end before the next begins.
  useWatch(
    [channel.id, codec, awaitsMore],
    { on: [channel.id], intervalMs },
    (cursor, isCurrent) =>
      (lastPull.current = Promise.allSettled([lastPull.current]).then(() => pull(cursor, isCurrent))),
  );

  return held && <HoldNotice {...held} />;
}
