import { STOP_CAUSES } from '#shared/data/drive-events.ts';
import './drive.css';
import { Gamepad2, Hand, Power } from 'lucide-react';
import { useState, type KeyboardEvent } from 'react';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { toProblem, type Problem } from '#shared/base/problem.ts';
import { confirmationOf, WHY_UNCONFIRMED, type Mapping } from '#shared/control/teleop/mapping.ts';
import { heldBy } from '#shared/api/control-route.ts';
import { showDialog } from '../../../sdk/dialog.ts';
import { useMappings } from '../state/mappings.ts';
import { useManifest, useMotionLock, useSource, useSourceInfo } from '../../../sdk/source.ts';
import { useDrivingView } from '../../../sdk/driving-view.ts';
import { arm, disarm, useIsDeadmanHeld, useUnknownPad } from '../state/teleop.ts';
import { Button } from '../../../ui/Button.tsx';
import { catchFocus } from '../../../ui/catch-focus.ts';
import { Badge, Note, ProblemNote } from '../../../ui/messages.tsx';
import { anyButtonOf, NothingToDrive } from '../look/teleop-look.tsx';
import { DevicePicker } from './DevicePicker.tsx';
import { Episodes } from './Episodes.tsx';
import { PadCalibration } from './PadCalibration.tsx';
import { Readings } from './Readings.tsx';

const PHASES = {
  disarmed: { tone: 'muted', label: 'Disarmed' },
  arming: { tone: 'warn', label: 'Arming…' },
  armed: { tone: 'accent', label: 'Armed' },
} as const;

/** Both sentences take their room at all times, so that nothing below them moves during a drive. */
function DeadmanHint({ mapping }: { mapping: Mapping }) {
  const isHeld = useIsDeadmanHeld();
  return (
    <p className="muted deadman-hint">
      <span data-shown={!isHeld}>
        To move, hold a dead-man: {anyButtonOf(mapping.deadman, 'the one in Sticks')}.
      </span>
      <span data-shown={isHeld}>The dead-man is held. Let go to stop.</span>
    </p>
  );
}

interface NextStepProps {
  mapping: Mapping;
  manifest: WorldManifest;
  address: string;
  /** Present while a device needs it. */
  calibrate: (() => void) | undefined;
}

/** The one thing to do next: take control, calibrate, confirm the mapping, arm or disarm. */
function NextStep({ mapping, manifest, address, calibrate }: NextStepProps) {
  const source = useSourceInfo();
  const { id, file } = source;
  const teleop = source.control?.teleop;
  const dock = useSource((state) => state.dock);
  const lock = useMotionLock();
  const isViewShown = useDrivingView(({ shownFor }) => shownFor === id);
  const isUndecodable = useDrivingView((view) => view.isUndecodable);
  const [refusal, setRefusal] = useState<Problem>();
  const confirmation = confirmationOf(mapping, manifest, address);
  const step = (text: string, label: string, run: () => void) => (
    <>
      <Button look="primary" className="drive-step" icon={Gamepad2} onClick={run}>
        {label}
      </Button>
      <p className="muted">{text}</p>
    </>
  );
  // The last stop has a note of its own.
  const isRepeat = teleop?.cause !== undefined && refusal?.detail === STOP_CAUSES[teleop.cause].text;
  const problem = isRepeat ? undefined : (refusal ?? teleop?.problem);
  const problemNote = problem && <ProblemNote problem={problem} />;

  if (file) return <p className="muted">A recording cannot be driven.</p>;
  if (teleop && teleop.phase !== 'disarmed')
    return (
      <>
        <Button key="disarm" look="stop" className="drive-step" icon={Hand} onClick={() => disarm(id)}>
          Disarm <kbd>Esc</kbd>
        </Button>
        <DeadmanHint mapping={mapping} />
        {problemNote}
      </>
    );
  if (!heldBy(source).includes(mapping.embodiment))
    return (
      <>
        {step(`You do not hold ${mapping.embodiment} here.`, 'Take control…', () =>
          showDialog({ kind: 'take-control' }),
        )}
        {teleop?.problem && <ProblemNote problem={teleop.problem} />}
      </>
    );
  if (calibrate)
    return step(
      'The layout of this device is unknown. Show which control is which, or choose another.',
      'Calibrate the device',
      calibrate,
    );
  if (confirmation !== 'confirmed')
    return step(WHY_UNCONFIRMED[confirmation], 'Check the mapping', () => dock?.focus('mapping'));
  if (!isViewShown)
    return step('Driving needs its view on screen.', 'Show the driving view', () =>
      dock?.open('driving-view'),
    );
  if (isUndecodable)
    return step(
      `The channel ${mapping.viewChannel} cannot be decoded, so you cannot drive by it.`,
      'Choose another view',
      () => dock?.focus('mapping'),
    );
  // Arm takes the place of Disarm, and may get its focus while the dead-man is held.
  const ignoreDeadman = (event: KeyboardEvent) => {
    if (event.code === 'Space') event.preventDefault();
  };
  const tryArming = () => {
    setRefusal(undefined);
    arm(id, mapping).catch((error: unknown) => setRefusal(toProblem(error)));
  };
  return (
    <>
      <Button
        key="arm"
        look="primary"
        className="drive-step"
        icon={Power}
        disabled={lock !== undefined}
        onClick={tryArming}
        onKeyUp={ignoreDeadman}
      >
        Arm
      </Button>
      <p className="muted">{lock ?? 'Centre the sticks first. Disarming keeps the embodiment.'}</p>
      {problemNote}
    </>
  );
}

export default function DrivePanel() {
  const teleop = useSourceInfo().control?.teleop;
  const manifest = useManifest();
  const {
    mappings: [mapping],
    address,
  } = useMappings();
  const pad = useUnknownPad();
  const [calibrating, setCalibrating] = useState<string>();
  if (!manifest || !mapping) return <NothingToDrive />;
  const { tone, label } = PHASES[teleop?.phase ?? 'disarmed'];
  const isDisarmed = (teleop?.phase ?? 'disarmed') === 'disarmed';
  const calibrate = () => setCalibrating(pad?.name);
  const stop = teleop?.phase === 'disarmed' && teleop.cause && STOP_CAUSES[teleop.cause];
  return (
    <div ref={catchFocus} className="panel" tabIndex={-1}>
      <div className="toolbar">
        <span role="status" data-testid="drive-phase">
          <Badge tone={tone}>{label}</Badge>
        </span>
        <span className="muted clip">
          {mapping.embodiment} · {mapping.type}
        </span>
      </div>
      <div className="fill scroll drive">
        {pad && isDisarmed && calibrating === pad.name ? (
          <PadCalibration padName={pad.name} onClose={() => setCalibrating(undefined)} />
        ) : (
          <section className="stack">
            <NextStep
              {...{ mapping, manifest, address }}
              calibrate={pad?.isCalibrated === false ? calibrate : undefined}
            />
            {stop && <Note tone={teleop.isStopCurrent ? 'fault' : 'muted'}>Last stop: {stop.text}</Note>}
            {isDisarmed && <DevicePicker />}
            {pad?.isCalibrated && isDisarmed && (
              <Button look="quiet" onClick={calibrate}>
                Calibrate the device again
              </Button>
            )}
          </section>
        )}
        {teleop && <Episodes mapping={mapping} />}
        <Readings mapping={mapping} />
      </div>
    </div>
  );
}
