import { useEffect, useState } from 'react';
import {
  CALIBRATION_STEPS,
  observePad,
  skipStep,
  startCalibration,
  type Calibration,
  type DeviceKind,
} from '#shared/control/teleop/calibration.ts';
import { attempt } from '../../../sdk/studio.ts';
import { currentPad } from '../state/pads.ts';
import { keepPadLayout } from '../state/teleop-input.ts';
import { stopListening } from '../state/teleop.ts';
import { Segmented } from '../../../ui/inputs.tsx';
import { Button } from '../../../ui/Button.tsx';

const READ_MS = 16;
const KINDS = [
  { value: 'gamepad', label: 'Gamepad' },
  { value: 'joystick', label: 'Joystick' },
  { value: 'puck', label: '6-axis puck' },
] as const;

/** An axis reads 0 until it is first moved, wherever it rests. */
const FIRST_REQUESTS: Record<DeviceKind, string> = {
  gamepad: 'Move every stick and trigger once',
  joystick: 'Move the stick and every lever once',
  puck: 'Move the cap every way once',
};

function hintFor({ pushed, wasTaken }: Calibration): string {
  if (pushed) return 'Now let go. If it stays there, as a throttle does, put it back.';
  return wasTaken ? 'That control has a job already. Try another, or skip.' : 'All the way, then let go.';
}

/** Asks for each control in turn. Nothing is sent to a world meanwhile. */
export function PadCalibration({ padName, onClose }: { padName: string; onClose: () => void }) {
  const [calibration, setCalibration] = useState<Calibration>();
  const [kind, setKind] = useState<DeviceKind>('gamepad');
  useEffect(() => {
    stopListening();
    const timer = setInterval(() => {
      const pad = currentPad();
      if (pad?.id === padName) setCalibration((known) => known && observePad(known, pad));
    }, READ_MS);
    return () => clearInterval(timer);
  }, [padName]);

  const start = () => {
    const pad = currentPad();
    if (pad) setCalibration(startCalibration(pad, kind));
  };
  const total = CALIBRATION_STEPS[kind].length;
  const [, request] = CALIBRATION_STEPS[kind][calibration?.step ?? total] ?? [];
  const learned = Object.keys(calibration?.layout ?? {}).length;
  return (
    <section className="stack" aria-label="Device calibration">
      <div className="row">
        <h3 className="heading grow">Calibration</h3>
        {calibration && request && (
          <span className="muted">
            {calibration.step + 1} of {total}
          </span>
        )}
      </div>
      {!calibration && <Segmented label="Kind of device" options={KINDS} value={kind} onChange={setKind} />}
      <div className="drive-progress">
        <div style={{ width: `${(100 * (calibration?.step ?? 0)) / total}%` }} />
      </div>
      <div className="calibration-request" role="status">
        <strong>{calibration ? (request ?? 'That was the last one') : FIRST_REQUESTS[kind]}</strong>
        <p className="muted">
          {!calibration && 'Then let go, and start.'}
          {calibration &&
            (request ? hintFor(calibration) : `The device has ${learned} of the ${total} controls.`)}
        </p>
      </div>
      <div className="row">
        <Button className="grow" onClick={onClose}>
          Cancel
        </Button>
        {calibration ? (
          <>
            <Button
              className="grow"
              data-repeats
              disabled={!request}
              onClick={() => setCalibration(skipStep(calibration))}
            >
              Skip
            </Button>
            <Button
              className="grow"
              look={request ? undefined : 'primary'}
              title="Controls that you have not shown are never read"
              onClick={() => attempt(keepPadLayout(padName, calibration.layout).then(onClose))}
            >
              Save
            </Button>
          </>
        ) : (
          <Button className="grow" look="primary" onClick={start}>
            Start
          </Button>
        )}
      </div>
      <small className="muted clip" title={padName}>
        {padName}
      </small>
    </section>
  );
}
