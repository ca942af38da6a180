import { NO_PAD } from '#shared/control/teleop/pad-layout.ts';
import { Labelled, Select } from '../../../ui/inputs.tsx';
import { choosePad } from '../state/pads.ts';
import { stopListening, usePads } from '../state/teleop.ts';

/** Shown once a device is connected. Only the chosen one is read. */
export function DevicePicker() {
  const { all = [], current = NO_PAD } = usePads() ?? {};
  if (all.length === 0) return null;
  const choose = (chosen: string) => {
    stopListening();
    choosePad(chosen);
  };
  return (
    <Labelled label="Device">
      <Select
        label="Device"
        options={[...all, { value: NO_PAD, label: 'Keyboard and mouse only' }]}
        value={current}
        onChange={choose}
      />
    </Labelled>
  );
}
