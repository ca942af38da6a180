import { SlidersHorizontal } from 'lucide-react';
import { useState } from 'react';
import { findChannel } from '#shared/awp/manifest.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import type { LayoutKey } from '#shared/codecs/codec.ts';
import { saveChannelLayout } from '../preferences.ts';
import { useManifest, useSource, useSourceInfo } from '../source.ts';
import { IconButton } from '../../ui/Button.tsx';
import { Labelled, NumberInput, Select, type Typed } from '../../ui/inputs.tsx';
import { Popover } from '../../ui/overlays.tsx';

/** Lets the user say how a payload is laid out, where the protocol does not and the manifest is silent or wrong. */
export function ChannelLayout({ channel, keys }: { channel: Channel; keys: LayoutKey[] }) {
  return (
    <Popover label="Payload layout" trigger={<IconButton icon={SlidersHorizontal} label="Payload layout" />}>
      <p className="muted">
        How {channel.id} is read. What you set here overrides the manifest, and is kept for this world.
      </p>
      {keys.map((layoutKey) => (
        <LayoutField key={layoutKey.key} channelId={channel.id} layoutKey={layoutKey} />
      ))}
    </Popover>
  );
}

function LayoutField({
  channelId,
  layoutKey: { key, label, options, unit },
}: {
  channelId: string;
  layoutKey: LayoutKey;
}) {
  const { id } = useSourceInfo();
  const manifest = useManifest();
  const own = useSource(({ preferences }) => preferences?.channelLayouts?.[channelId]?.[key]);
  const [typed, setTyped] = useState<Typed>(typeof own === 'number' ? own : undefined);
  const declared = manifest && findChannel(manifest, channelId)?.schema[key];
  const fallback =
    typeof declared === 'string' || typeof declared === 'number' ? `${declared} (declared)` : 'not declared';
  const save = (value: unknown) => saveChannelLayout(id, channelId, { [key]: value });
  const type = (value: Typed) => {
    setTyped(value);
    if (typeof value !== 'string') save(value);
  };
  return (
    <Labelled label={label}>
      {options ? (
        <Select
          label={label}
          value={typeof own === 'string' ? own : ''}
          options={[{ value: '', label: fallback }, ...options]}
          onChange={(value) => save(value || undefined)}
        />
      ) : (
        <NumberInput aria-label={label} unit={unit} placeholder={fallback} value={typed} onChange={type} />
      )}
    </Labelled>
  );
}
