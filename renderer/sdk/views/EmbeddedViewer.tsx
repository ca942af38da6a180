import { useState } from 'react';
import { useChannel } from '../frames.ts';
import type { PanelParams } from '../panel.ts';
import { Boundary } from '../../ui/Boundary.tsx';
import { viewersOf } from '../registry.tsx';
import { PanelContent } from './PanelContent.tsx';

/** A panel inside something else than the dock. Its settings are not saved. */
export function EmbeddedPanel({ kind, channel }: { kind: string; channel?: string }) {
  const [params, setParams] = useState<PanelParams>({ channel });
  return (
    <Boundary>
      <PanelContent kind={kind} params={params} setParams={(change) => setParams({ ...params, ...change })} />
    </Boundary>
  );
}

/** A channel in its best viewer. */
export function EmbeddedViewer({ channel: channelId }: { channel: string }) {
  const channel = useChannel(channelId);
  const viewers = channel ? viewersOf(channel) : [];
  // The 3D view is costly, and is worth it only where the other choice is bytes.
  const { kind = 'bytes' } =
    viewers.find((each) => each.home === 'side' && each.kind !== 'bytes') ?? viewers[0] ?? {};
  return <EmbeddedPanel key={channelId} kind={kind} channel={channelId} />;
}
