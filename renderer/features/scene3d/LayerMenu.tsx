import { messageTypeOf } from '#shared/codecs/messages/message-type.ts';
import { engine } from '../../sdk/engine.ts';
import { useSession, useSourceInfo } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { ChannelLayout } from '../../sdk/views/ChannelLayout.tsx';
import { Checkbox } from '../../ui/inputs.tsx';
import { KINDS } from './layers/registry.ts';
import type { LayerEntry, LayerMenuProps } from './stage/layer-kind.ts';
import { useStageFact } from './stage/use-stage.ts';

export function LayerMenu({ layers, settings, setParams }: LayerMenuProps) {
  const kinds = KINDS.filter((kind) => kind.isAlwaysListed ?? layers.some((layer) => layer.kind === kind));
  return [...new Set(kinds.map(({ group }) => group))].map((group) => (
    <section key={group} className="scene-layer-group" aria-label={group}>
      <h3 className="heading">{group}</h3>
      {layers
        .filter((layer) => layer.kind.group === group)
        .map((layer) => (
          <LayerRow
            key={layer.key}
            layer={layer}
            onSwitch={(isOn) => setParams({ layers: { ...settings.layers, [layer.key]: isOn } })}
          />
        ))}
      {kinds.map(
        ({ group: own, Options }, index) =>
          own === group && Options && <Options key={index} {...{ layers, settings, setParams }} />,
      )}
    </section>
  ));
}

function LayerRow({ layer, onSwitch }: { layer: LayerEntry; onSwitch: (isOn: boolean) => void }) {
  const { id, control } = useSourceInfo();
  const { channel, colorToken } = layer;
  const frames = useStageFact((facts) => facts.frames);
  const isGranted = useSession()?.channels.some((grant) => grant.channel === channel?.id);
  const layoutKeys = layer.layoutKeys?.(frames) ?? [];
  return (
    <div className="row scene-layer" role="group" aria-label={layer.title}>
      <Checkbox checked={layer.isOn} onChange={onSwitch}>
        <span className="clip">{layer.title}</span>
      </Checkbox>
      {colorToken && <span className="dot" style={{ background: `var(--${colorToken})` }} />}
      <span className="grow" />
      {layer.detail}
      {control && channel && !isGranted && !messageTypeOf(channel.schema) && layer.drawsFrames && (
        <Button
          look="quiet"
          disabled={control.status.phase !== 'open'}
          onClick={() => attempt(engine.subscribe(id, [{ channel: channel.id }]))}
        >
          Subscribe
        </Button>
      )}
      {channel && layoutKeys.length > 0 && <ChannelLayout channel={channel} keys={layoutKeys} />}
    </div>
  );
}
