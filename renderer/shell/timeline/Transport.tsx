import { Pause, Play, Radio, StepBack, StepForward } from 'lucide-react';
import { useShallow } from 'zustand/shallow';
import { isForeign } from '#shared/data/file-status.ts';
import { goLive, isGrowing, SPEEDS, step, togglePlay } from '../../sdk/cursor.ts';
import {
  patchSource,
  useManifest,
  useSession,
  useSource,
  useSourceInfo,
  type StepBy,
} from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Select } from '../../ui/inputs.tsx';
import { shortcutLabel, SHORTCUTS } from '../../sdk/shortcuts.ts';

const SPEED_OPTIONS = SPEEDS.map((speed) => ({ value: String(speed), label: `${speed}×` }));

export function Transport() {
  const { id, file } = useSourceInfo();
  const session = useSession();
  const topics = useManifest()?.observation_channels.filter(({ schema }) => schema.messages !== 0) ?? [];
  const { isAtEnd, isPlaying, speed, stepBy } = useSource(
    useShallow(({ cursor, isPlaying, speed, stepBy }) => ({
      isAtEnd: cursor === 'live',
      isPlaying,
      speed,
      stepBy,
    })),
  );
  const watches = useSource(({ preferences }) => preferences?.watches);
  const units: StepBy[] = [
    'record',
    ...(isForeign(file) ? topics.map(({ id: channel }) => ({ channel })) : ['action' as const]),
    ...(session?.mode === 'lockstep' ? ['tick' as const] : []),
    ...(session?.channels.map(({ channel }) => ({ channel })) ?? []),
    ...(watches?.map(({ name }) => ({ watch: name })) ?? []),
  ];
  const unitOptions = [...new Set([...units, stepBy].map((unit) => JSON.stringify(unit)))].map((value) => {
    const unit = JSON.parse(value) as StepBy;
    if (typeof unit === 'string') return { value, label: `by ${unit}` };
    return { value, label: 'watch' in unit ? `by watch ${unit.watch}` : `by ${unit.channel} frame` };
  });
  const isMoving = isPlaying || (isAtEnd && isGrowing(id));
  return (
    <div className="row transport">
      <IconButton
        icon={StepBack}
        data-repeats
        label={`Step back (${SHORTCUTS.stepBack})`}
        onClick={() => attempt(step(id, -1))}
      />
      <IconButton
        icon={isMoving ? Pause : Play}
        label={`${isMoving ? 'Pause the view' : 'Play'} (${SHORTCUTS.play})`}
        onClick={() => togglePlay(id)}
      />
      <IconButton
        icon={StepForward}
        data-repeats
        label={`Step forward (${SHORTCUTS.stepForward})`}
        onClick={() => attempt(step(id, 1))}
      />
      <Select
        label="Step unit"
        options={unitOptions}
        value={JSON.stringify(stepBy)}
        onChange={(value) => patchSource(id, { stepBy: JSON.parse(value) as StepBy })}
      />
      <Select
        label="Speed"
        options={SPEED_OPTIONS}
        value={String(speed)}
        onChange={(value) => patchSource(id, { speed: Number(value) })}
      />
      {!isAtEnd && isGrowing(id) && (
        <Button look="primary" icon={Radio} title={shortcutLabel(SHORTCUTS.pause)} onClick={() => goLive(id)}>
          {file ? 'Follow' : 'Go live'}
        </Button>
      )}
    </div>
  );
}
