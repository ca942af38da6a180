import { STANDARD_MODALITIES } from '#shared/awp/modalities.ts';
import { useFrame } from '../../sdk/frames.ts';
import { ChannelFrame, channelViewer } from '../../sdk/views/ChannelFrame.tsx';
import { FrameBytes } from '../../ui/FrameBytes.tsx';

function whyOnlyBytes(modality: string): string | undefined {
  if (modality === 'tensor/raw')
    return 'AWP does not define how a tensor’s header is encoded, so only its bytes can be shown.';
  return STANDARD_MODALITIES.includes(modality)
    ? undefined
    : `${modality} is a vendor’s modality, which the studio cannot decode.`;
}

export default channelViewer(function BytesPanel({ channel }) {
  const view = useFrame(channel.id, undefined, true);
  return (
    <ChannelFrame channel={channel} showsDeltas>
      {view && <FrameBytes frame={view.frame} reason={whyOnlyBytes(channel.modality)} />}
    </ChannelFrame>
  );
});
