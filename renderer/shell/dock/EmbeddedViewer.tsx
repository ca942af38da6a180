import { useState } from 'react';
import { useChannel } from '../../state/frames.ts';
import type { PanelParams } from '../../state/panel.ts';
import { Boundary } from '../Boundary.tsx';
import { panelKind, viewersOf } from './panel-registry.ts';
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
  const kinds = channel ? viewersOf(channel) : [];
  // The 3D view is costly, and is worth it only where the other choice is bytes.
  const kind =
    kinds.find((each) => panelKind(each)?.home === 'side' && each !== 'bytes') ?? kinds[0] ?? 'bytes';
  return <EmbeddedPanel key={channelId} kind={kind} channel={channelId} />;
}
