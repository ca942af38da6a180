import { ChannelFrame, channelViewer } from '../../ui/ChannelFrame.tsx';

export default channelViewer(function SceneTreePanel({ channel }) {
  return <ChannelFrame channel={channel}>{null}</ChannelFrame>;
});
