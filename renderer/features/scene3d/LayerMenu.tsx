import type { ReactNode } from 'react';
import { formatCount, formatDuration } from '#shared/base/format.ts';
import { engine } from '../../sdk/engine.ts';
import { useChannel } from '../../sdk/frames.ts';
import type { PanelProps } from '../../sdk/panel.ts';
import { useSession, useSourceInfo } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { ChannelLayout, type LayoutKey } from '../../sdk/views/ChannelLayout.tsx';
import { seriesToken } from '../../ui/colors.ts';
import { Checkbox, Labelled, Segmented, Select } from '../../ui/inputs.tsx';
import { MAX_TRAILS, MAX_TRAILS_PER_CHANNEL, type LayerEntry } from './catalogue.ts';
import { POINT_SIZES_PX, TRAIL_SPANS_S, type ViewSettings } from './settings.ts';
import { useStageFact } from './stage/use-stage.ts';

export interface LayerMenuProps extends Pick<PanelProps, 'setParams'> {
  layers: LayerEntry[];
  settings: ViewSettings;
}

export function LayerMenu({ layers, settings, setParams }: LayerMenuProps) {
  const roots = useStageFact((facts) => facts.roots);
  const fixedFrame = useStageFact((facts) => facts.fixedFrame);
  const options: Partial<Record<LayerEntry['group'], ReactNode>> = {
    Points: (
      <div className="row">
        <Segmented
          label="Colour points by"
          value={settings.colorBy}
          options={[
            { value: 'height', label: 'Height' },
            { value: 'distance', label: 'Distance' },
          ]}
          onChange={(colorBy) => setParams({ colorBy })}
        />
        <Select
          className="grow"
          label="Point size"
          value={String(settings.pointPx)}
          options={POINT_SIZES_PX.map((size) => ({ value: String(size), label: `${size} px` }))}
          onChange={(size) => setParams({ pointPx: Number(size) })}
        />
      </div>
    ),
    Trails: (
      <Select
        label="Trail length"
        value={String(settings.trailS)}
        options={TRAIL_SPANS_S.map((span) => ({
          value: String(span),
          label: `Last ${formatDuration(span * 1e9)}`,
        }))}
        onChange={(span) => setParams({ trailS: Number(span) })}
      />
    ),
    Guides: roots.length > 1 && (
      <Labelled label="Fixed frame">
        <Select
          label="Fixed frame"
          value={fixedFrame}
          options={roots}
          onChange={(root) => setParams({ fixedFrame: root })}
        />
      </Labelled>
    ),
  };
  return [...new Set(layers.map(({ group }) => group))].map((group) => (
    <section key={group} className="scene-layer-group" aria-label={group}>
      <h3 className="heading">{group}</h3>
      {layers
        .filter((layer) => layer.group === group)
        .map((layer) => (
          <LayerRow
            key={layer.key}
            layer={layer}
            onSwitch={(isOn) => setParams({ layers: { ...settings.layers, [layer.key]: isOn } })}
          />
        ))}
      {group === 'Trails' && mayLackTrails(layers) && (
        <small className="muted">
          At most {MAX_TRAILS_PER_CHANNEL} positions of a channel are listed, and {MAX_TRAILS} in all.
        </small>
      )}
      {options[group]}
    </section>
  ));
}

function mayLackTrails(layers: LayerEntry[]): boolean {
  const channels = layers.flatMap((layer) => (layer.kind === 'trail' ? layer.channelId : []));
  const isFull = (channel: string) =>
    channels.filter((each) => each === channel).length >= MAX_TRAILS_PER_CHANNEL;
  return channels.length >= MAX_TRAILS || channels.some(isFull);
}

/** The keys that place a layer's channel in space, which AWP leaves open. */
function layoutKeysOf(layer: LayerEntry, modality: string | undefined, frames: string[]): LayoutKey[] {
  const frame = { key: 'frame', label: 'Frame', options: frames };
  if (layer.kind === 'trail') return layer.field.frame === undefined ? [frame] : [];
  if (modality === 'pointcloud/xyz32')
    return [frame, { key: 'byte_order', label: 'Byte order', options: ['little', 'big'] }];
  if (!modality?.startsWith('image/')) return [];
  return [
    frame,
    { key: 'fov_y_rad', label: 'Vertical field of view', unit: 'rad' },
    { key: 'camera_axes', label: 'Camera axes', options: ['x-forward', 'z-forward'] },
  ];
}

function LayerRow({ layer, onSwitch }: { layer: LayerEntry; onSwitch: (isOn: boolean) => void }) {
  const { id, status } = useSourceInfo();
  const channel = useChannel('channelId' in layer ? layer.channelId : undefined);
  const frames = useStageFact((facts) => facts.frames);
  const points = useStageFact(({ pointCounts }) =>
    layer.kind === 'cloud' ? pointCounts[layer.channelId] : undefined,
  );
  const isGranted = useSession()?.channels.some((grant) => grant.channel === channel?.id);
  const layoutKeys = layoutKeysOf(layer, channel?.modality, frames);
  return (
    <div className="row scene-layer" role="group" aria-label={layer.title}>
      <Checkbox checked={layer.isOn} onChange={onSwitch}>
        <span className="clip">{layer.title}</span>
      </Checkbox>
      {layer.kind === 'trail' && (
        <span className="dot" style={{ background: `var(--${seriesToken(layer.colorIndex)})` }} />
      )}
      <span className="grow" />
      {points !== undefined && <small className="muted">{formatCount(points, 'point')}</small>}
      {channel && !isGranted && layer.kind !== 'frustum' && (
        <Button
          look="quiet"
          disabled={status.phase !== 'open'}
          onClick={() => attempt(engine.subscribe(id, [{ channel: channel.id }]))}
        >
          Subscribe
        </Button>
      )}
      {channel && layoutKeys.length > 0 && <ChannelLayout channel={channel} keys={layoutKeys} />}
    </div>
  );
}
