import { findChannel } from '#shared/awp/manifest.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { whyOnlyBytes } from '#shared/awp/tables/modalities.ts';
import { faultOf, messageTypeOf } from '#shared/codecs/messages/message-type.ts';
import { isVideo, unknownLayoutKeys } from '#shared/codecs/registry.ts';
import { useFrame } from '../../sdk/frames.ts';
import { useManifest } from '../../sdk/source.ts';
import { ChannelFrame, channelViewer } from '../../sdk/views/ChannelFrame.tsx';
import { ChannelLayout } from '../../sdk/views/ChannelLayout.tsx';
import { EmbeddedViewer } from '../../sdk/views/EmbeddedViewer.tsx';
import { FrameBytes } from '../../ui/FrameBytes.tsx';

function Bytes({ channel }: { channel: Channel }) {
  const view = useFrame(channel.id, undefined, true);
  const keys = unknownLayoutKeys(channel);
  return (
    <ChannelFrame
      channel={channel}
      tools={keys.length > 0 && <ChannelLayout channel={channel} keys={keys} />}
      showsDeltas
    >
      {view && (
        <FrameBytes
          frame={view.frame}
          reason={
            isVideo(channel) || messageTypeOf(channel.schema)
              ? faultOf(channel)
              : whyOnlyBytes(channel.modality)
          }
        />
      )}
    </ChannelFrame>
  );
}

export default channelViewer(function BytesPanel({ channel }) {
  const manifest = useManifest();
  // The channel was opened here for want of a codec, and the user has since named one.
  const hasBecomeVideo = isVideo(channel) && !isVideo(manifest && findChannel(manifest, channel.id));
  return hasBecomeVideo ? <EmbeddedViewer channel={channel.id} /> : <Bytes channel={channel} />;
});
