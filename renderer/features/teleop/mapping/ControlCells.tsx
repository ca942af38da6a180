import { words } from '#shared/base/format.ts';
import { AXES, type InputSample } from '#shared/control/teleop/input-sample.ts';
import type { Control } from '#shared/control/teleop/mapping.ts';
import { Select } from '../../../ui/inputs.tsx';
import { Bounded } from '../look/Bounded.tsx';
import { Deflection } from '../look/teleop-look.tsx';
import { useInput } from '../state/teleop.ts';
import { Binding, NONE } from './editors.tsx';

const AXIS_OPTIONS = [NONE, ...AXES.map((value) => ({ value, label: words(value) }))];

interface ControlCellsProps {
  label: string;
  control: Control;
  change: (change: Partial<Control>) => void;
  scale: number;
  onScale: (scale: number) => void;
  unit: string;
  /** What the engine would send with the dead-man held. */
  rateFor: (input: InputSample) => number | undefined;
}

/** It is a component of its own, as it changes all the time. */
function Live({ control: { axis }, unit, rateFor }: Pick<ControlCellsProps, 'control' | 'unit' | 'rateFor'>) {
  const input = useInput();
  return (
    <>
      <td>
        <Deflection share={input && axis ? input.axes[axis] : 0} />
      </td>
      <td className="mapping-output">
        {((input && rateFor(input)) || 0).toFixed(3)} <span className="muted">{unit}</span>
      </td>
    </>
  );
}

/** The mapping table's cells for one stick and its keys. */
export function ControlCells({ label, control, change, scale, onScale, unit, rateFor }: ControlCellsProps) {
  return (
    <>
      <td>
        <Select
          label={`${label} axis`}
          options={AXIS_OPTIONS}
          value={control.axis ?? ''}
          onChange={(axis) => change({ axis: axis || undefined })}
        />
      </td>
      <td>
        <input
          type="checkbox"
          aria-label={`${label} invert`}
          checked={control.invert}
          onChange={({ target }) => change({ invert: target.checked })}
        />
      </td>
      <td>
        <Bounded
          label={`${label} scale`}
          unit={unit}
          range={[0, Infinity]}
          value={scale}
          onChange={onScale}
        />
      </td>
      <td>
        <Bounded
          label={`${label} dead zone`}
          range={[0, 0.9]}
          value={control.deadZone}
          onChange={(deadZone) => change({ deadZone })}
        />
      </td>
      <td>
        <Bounded
          label={`${label} curve`}
          range={[1, 5]}
          value={control.curve}
          onChange={(curve) => change({ curve })}
        />
      </td>
      <td>
        <Binding
          label={`${label} positive`}
          buttons={control.positive}
          onChange={(positive) => change({ positive })}
        />
      </td>
      <td>
        <Binding
          label={`${label} negative`}
          buttons={control.negative}
          onChange={(negative) => change({ negative })}
        />
      </td>
      <Live {...{ control, unit, rateFor }} />
    </>
  );
}
