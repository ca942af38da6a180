import { whyOnlyBytes } from '#shared/awp/tables/modalities.ts';
import { useFrame } from '../../sdk/frames.ts';
import { ChannelFrame, channelViewer } from '../../sdk/views/ChannelFrame.tsx';
import { FrameBytes } from '../../ui/FrameBytes.tsx';

export default channelViewer(function BytesPanel({ channel }) {
  const view = useFrame(channel.id, undefined, true);
  return (
    <ChannelFrame channel={channel} showsDeltas>
      {view && <FrameBytes frame={view.frame} reason={whyOnlyBytes(channel.modality)} />}
    </ChannelFrame>
  );
});
