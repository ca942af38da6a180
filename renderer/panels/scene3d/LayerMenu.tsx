import { SlidersHorizontal } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { engine } from '../../state/engine.ts';
import type { PanelProps } from '../../state/panel.ts';
import { useSession, useSourceInfo } from '../../state/source.ts';
import { attempt } from '../../state/studio.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { seriesToken } from '../../ui/colors.ts';
import { formatCount, formatDuration } from '../../ui/format.ts';
import { Checkbox, Labelled, Segmented, Select } from '../../ui/inputs.tsx';
import type { LayerEntry } from './catalogue.ts';
import { ChannelPlacement } from './ChannelPlacement.tsx';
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
      {options[group]}
    </section>
  ));
}

function LayerRow({ layer, onSwitch }: { layer: LayerEntry; onSwitch: (isOn: boolean) => void }) {
  const { id, status } = useSourceInfo();
  const [isOpen, setOpen] = useState(false);
  const channel = 'channelId' in layer ? layer.channelId : undefined;
  const points = useStageFact(({ pointCounts }) =>
    layer.kind === 'cloud' ? pointCounts[layer.channelId] : undefined,
  );
  const isGranted = useSession()?.channels.some((grant) => grant.channel === channel);
  const isWanting = channel !== undefined && !isGranted && layer.kind !== 'frustum';
  // A frame that the payload names is not the user's to set.
  const isPlaceable = layer.kind === 'trail' ? layer.field.frame === undefined : layer.kind !== 'entities';
  return (
    <>
      <div className="row scene-layer">
        <Checkbox checked={layer.isOn} onChange={onSwitch}>
          <span className="clip">{layer.title}</span>
        </Checkbox>
        {layer.kind === 'trail' && (
          <span className="dot" style={{ background: `var(--${seriesToken(layer.colorIndex)})` }} />
        )}
        <span className="grow" />
        {points !== undefined && <small className="muted">{formatCount(points, 'point')}</small>}
        {isWanting && (
          <Button
            look="quiet"
            disabled={status.phase !== 'open'}
            onClick={() => attempt(engine.subscribe(id, [{ channel }]))}
          >
            Subscribe
          </Button>
        )}
        {channel !== undefined && isPlaceable && (
          <IconButton
            icon={SlidersHorizontal}
            label={`Placement of ${layer.title}`}
            aria-expanded={isOpen}
            onClick={() => setOpen(!isOpen)}
          />
        )}
      </div>
      {isOpen && channel !== undefined && <ChannelPlacement channelId={channel} />}
    </>
  );
}
