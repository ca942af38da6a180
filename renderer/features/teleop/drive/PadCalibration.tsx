import { useEffect, useState } from 'react';
import {
  CALIBRATION_STEPS,
  observePad,
  skipStep,
  startCalibration,
  type Calibration,
} from '#shared/control/teleop/calibration.ts';
import { attempt } from '../../../sdk/studio.ts';
import { firstPad, keepPadLayout } from '../state/teleop-input.ts';
import { Button } from '../../../ui/Button.tsx';

const READ_MS = 16;

function hintFor({ pushed, wasTaken }: Calibration): string {
  if (pushed) return 'Now let go.';
  return wasTaken ? 'That control has a job already. Try another, or skip.' : 'All the way, then let go.';
}

/** Asks for each control in turn. Nothing is sent to a world meanwhile. */
export function PadCalibration({ padName, onClose }: { padName: string; onClose: () => void }) {
  const [calibration, setCalibration] = useState<Calibration>();
  useEffect(() => {
    const timer = setInterval(() => {
      const pad = firstPad();
      if (pad?.id === padName) setCalibration((known) => known && observePad(known, pad));
    }, READ_MS);
    return () => clearInterval(timer);
  }, [padName]);

  const start = () => {
    const pad = firstPad();
    if (pad) setCalibration(startCalibration(pad));
  };
  const total = CALIBRATION_STEPS.length;
  const [, request] = CALIBRATION_STEPS[calibration?.step ?? total] ?? [];
  const learned = Object.keys(calibration?.layout ?? {}).length;
  return (
    <section className="stack" aria-label="Gamepad calibration">
      <div className="row">
        <h3 className="heading grow">Calibration</h3>
        {calibration && request && (
          <span className="muted">
            {calibration.step + 1} of {total}
          </span>
        )}
      </div>
      <div className="calibration-progress">
        <div style={{ width: `${(100 * (calibration?.step ?? 0)) / total}%` }} />
      </div>
      <div className="calibration-request" role="status">
        <strong>
          {calibration ? (request ?? 'That was the last one') : 'Move every stick and trigger once'}
        </strong>
        <p className="muted">
          {!calibration && 'Then let go of them all, and start.'}
          {calibration &&
            (request ? hintFor(calibration) : `The pad has ${learned} of the ${total} controls.`)}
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
