import { Crosshair } from 'lucide-react';
import { use, useState } from 'react';
import type { Pose, Quaternion, Vec3 } from '#shared/awp/schemas/common.ts';
import { isObject, toPointer } from '#shared/base/json.ts';
import { isNumbers } from '#shared/codecs/json.ts';
import { patchSource, sourceState, useSource, useSourceInfo } from '../../sdk/source.ts';
import { Button } from '../../ui/Button.tsx';
import { NumberInput, Select, TextInput, type Typed } from '../../ui/inputs.tsx';
import { FormContext, useUnreadable, type EditorProps } from './form-context.ts';
import { VectorEditor } from './VectorEditor.tsx';

const rounded = (value: number, digits: number) => Number(value.toFixed(digits));

function fromHeading(degrees: number): Quaternion {
  const half = (degrees * Math.PI) / 360;
  return [0, 0, rounded(Math.sin(half), 6), rounded(Math.cos(half), 6)];
}

/** Only a rotation about z alone has a heading. */
const headingOf = (q: unknown) =>
  isNumbers<Quaternion>(q, 4) && q[0] === 0 && q[1] === 0
    ? rounded((Math.atan2(q[2], q[3]) * 360) / Math.PI, 2)
    : undefined;

export function PoseEditor({ keys, value, onChange }: EditorProps) {
  const { id } = useSourceInfo();
  const { frames, envelope } = use(FormContext);
  const path = toPointer(keys);
  const isPicking = useSource(({ posePick }) => posePick !== undefined && toPointer(posePick.keys) === path);
  const pose = isObject(value) ? value : {};
  const frame = typeof pose.frame === 'string' ? pose.frame : '';
  const set = (change: object) =>
    onChange(
      Object.fromEntries(Object.entries({ ...pose, ...change }).filter(([, kept]) => kept !== undefined)),
    );

  const box = envelope?.spatial?.frame === frame ? envelope.spatial.aabb_m : undefined;
  const limits = box?.[0].map((min, index): [number, number] => [min, box[1][index] ?? min]);
  const togglePick = () => {
    const known: Partial<Pose> = {
      frame: frame || undefined,
      p_m: isNumbers<Vec3>(pose.p_m, 3) ? pose.p_m : undefined,
      q: isNumbers<Quaternion>(pose.q, 4) ? pose.q : undefined,
    };
    patchSource(id, { posePick: isPicking ? undefined : { keys, pose: known } });
    if (!isPicking) sourceState(id).dock?.open('scene3d');
  };

  const label = `${keys.join('.')}.frame`;
  return (
    <div className="stack pose">
      <div className="row">
        {frames.length > 0 ? (
          <Select
            className="grow"
            label={label}
            value={frame}
            options={[...new Set([frame, ...frames])].map((name) => ({
              value: name,
              label: name ? `in ${name}` : 'Choose a frame…',
            }))}
            onChange={(name) => set({ frame: name })}
          />
        ) : (
          <TextInput
            className="grow"
            aria-label={label}
            prefix="in"
            value={frame}
            onChange={(name) => set({ frame: name || undefined })}
          />
        )}
        <Heading label={`${keys.join('.')} heading`} path={path} q={pose.q} onChange={(q) => set({ q })} />
        <Button icon={Crosshair} aria-pressed={isPicking} title="Pick it in the 3D view" onClick={togglePick}>
          Pick
        </Button>
      </div>
      <VectorEditor
        keys={[...keys, 'p_m']}
        length={3}
        value={pose.p_m}
        limits={limits}
        onChange={(p_m) => set({ p_m })}
      />
      <details open={headingOf(pose.q) === undefined || undefined}>
        <summary className="muted">
          <small>Rotation as a quaternion</small>
        </summary>
        <VectorEditor keys={[...keys, 'q']} length={4} value={pose.q} onChange={(q) => set({ q })} />
      </details>
    </div>
  );
}

/** Another way to write the quaternion. What is typed is shown for as long as the quaternion is what it made. */
function Heading({
  label,
  path,
  q,
  onChange,
}: {
  label: string;
  path: string;
  q: unknown;
  onChange: (q: Quaternion) => void;
}) {
  const [typed, setTyped] = useState<{ degrees: Typed; q: string }>();
  const degrees = typed?.q === JSON.stringify(q) ? typed.degrees : headingOf(q);
  useUnreadable(`${path}/heading`, typeof degrees === 'string');
  const change = (next: Typed) => {
    const made = typeof next === 'string' ? undefined : fromHeading(next ?? 0);
    setTyped({ degrees: next, q: JSON.stringify(made ?? q) });
    if (made) onChange(made);
  };
  return (
    <NumberInput
      className="grow"
      aria-label={label}
      prefix="yaw"
      unit="°"
      placeholder={headingOf(q) === 0 ? '0' : undefined}
      value={degrees}
      onChange={change}
    />
  );
}
