import { useState } from 'react';
import { MathUtils } from 'three';
import { useChannel } from '../../state/frames.ts';
import { saveChannelLayout } from '../../state/preferences.ts';
import { useSourceInfo } from '../../state/source.ts';
import { Button } from '../../ui/Button.tsx';
import { NumberInput, Select, type Typed } from '../../ui/inputs.tsx';
import { frameNamedBy } from './catalogue.ts';
import { useStageFact } from './stage/use-stage.ts';

const CAMERA_AXES = [
  { value: 'x-forward', label: 'x forward, z up' },
  { value: 'z-forward', label: 'z forward, y down' },
];
const BYTE_ORDERS = [
  { value: 'little', label: 'Little-endian' },
  { value: 'big', label: 'Big-endian' },
];

/** The keys that place a channel in space, which AWP leaves open. They are kept for this world. */
export function ChannelPlacement({ channelId }: { channelId: string }) {
  const { id } = useSourceInfo();
  const channel = useChannel(channelId);
  const frames = useStageFact((facts) => facts.frames);
  const [typed, setTyped] = useState<{ degrees: Typed }>();
  if (!channel) return null;

  const { schema, modality } = channel;
  const save = (change: Record<string, unknown>) => saveChannelLayout(id, channelId, change);
  const frame = frameNamedBy(schema) ?? '';
  const degrees =
    typeof schema.fov_y_rad === 'number'
      ? Number(MathUtils.radToDeg(schema.fov_y_rad).toFixed(2))
      : undefined;
  const typeDegrees = (next: Typed) => {
    setTyped({ degrees: next });
    if (typeof next !== 'string')
      save({ fov_y_rad: next === undefined ? undefined : MathUtils.degToRad(next) });
  };
  const reset = () => {
    setTyped(undefined);
    const isCloud = modality === 'pointcloud/xyz32';
    save({
      frame: undefined,
      fov_y_rad: undefined,
      camera_axes: undefined,
      ...(isCloud && { byte_order: undefined }),
    });
  };
  return (
    <div className="stack scene-placement">
      <Select
        label={`Frame of ${channelId}`}
        value={frame}
        options={[...new Set([frame, ...frames])].map((name) => ({
          value: name,
          label: name ? `in ${name}` : 'Choose a frame…',
        }))}
        onChange={(name) => save({ frame: name || undefined })}
      />
      {modality.startsWith('image/') && (
        <>
          <NumberInput
            aria-label={`Vertical field of view of ${channelId}`}
            prefix="Vertical view"
            unit="°"
            value={typed ? typed.degrees : degrees}
            onChange={typeDegrees}
          />
          <Select
            label={`Camera axes of ${channelId}`}
            value={schema.camera_axes === 'z-forward' ? 'z-forward' : 'x-forward'}
            options={CAMERA_AXES}
            onChange={(camera_axes) => save({ camera_axes })}
          />
        </>
      )}
      {modality === 'pointcloud/xyz32' && (
        <Select
          label={`Byte order of ${channelId}`}
          value={schema.byte_order === 'big' ? 'big' : 'little'}
          options={BYTE_ORDERS}
          onChange={(byte_order) => save({ byte_order })}
        />
      )}
      <Button onClick={reset}>Use what the world declares</Button>
    </div>
  );
}
