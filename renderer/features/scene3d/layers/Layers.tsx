import { Fragment, type ReactNode } from 'react';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import type { LayerEntry } from '../catalogue.ts';
import type { ViewSettings } from '../settings.ts';
import { CloudLayer } from './CloudLayer.tsx';
import { EntitiesLayer } from './EntitiesLayer.tsx';
import { EnvelopesLayer } from './EnvelopesLayer.tsx';
import { FramesLayer } from './FramesLayer.tsx';
import { FrustumLayer } from './FrustumLayer.tsx';
import { GridLayer } from './GridLayer.tsx';
import { TargetsLayer } from './TargetsLayer.tsx';
import { TrailLayer } from './TrailLayer.tsx';

interface LayersProps {
  layers: LayerEntry[];
  channels: Channel[];
  settings: ViewSettings;
}

/** Mounts each layer that is switched on. One that is off fetches nothing and holds no buffers. */
export function Layers({ layers, channels, settings }: LayersProps) {
  const shown = layers.filter(({ isOn }) => isOn);
  const has = (kind: LayerEntry['kind']) => shown.some((layer) => layer.kind === kind);

  const render = (layer: LayerEntry): ReactNode => {
    const channel = channels.find(({ id }) => 'channelId' in layer && id === layer.channelId);
    switch (layer.kind) {
      case 'grid':
        return <GridLayer />;
      case 'frames':
        return <FramesLayer hasNames={has('frame-names')} />;
      case 'envelopes':
        return <EnvelopesLayer />;
      case 'targets':
        return <TargetsLayer />;
      case 'frustum':
        return <FrustumLayer channelId={layer.channelId} />;
      case 'cloud':
        return channel && <CloudLayer channel={channel} settings={settings} />;
      case 'entities':
        return (
          channel && (
            <EntitiesLayer channel={channel} hasLabels={has('labels')} hasRelations={has('relations')} />
          )
        );
      case 'trail':
        return (
          channel && (
            <TrailLayer
              channel={channel}
              field={layer.field}
              colorIndex={layer.colorIndex}
              spanS={settings.trailS}
            />
          )
        );
      case 'labels':
      case 'relations':
      case 'frame-names':
        return null;
    }
  };
  return shown.map((layer) => <Fragment key={layer.key}>{render(layer)}</Fragment>);
}
