import './screen-control.css';
import { Gamepad2, Globe, Hand, KeyRound, MonitorOff, MousePointer2, Power } from 'lucide-react';
import { useRef, useState, type ComponentProps } from 'react';
import { heldBy } from '#shared/api/control-route.ts';
import { STOP_CAUSES } from '#shared/data/drive-events.ts';
import type { ScreenInput } from '#shared/screen/input.ts';
import { SCREEN_ACTIONS, SCREENSHOT } from '#shared/screen/profile.ts';
import { showDialog } from '../../../sdk/dialog.ts';
import { engine } from '../../../sdk/engine.ts';
import { ScreenInputContext, useIsScreenWorld } from '../../../sdk/screen.ts';
import { useManifest, useMotionLock, useSourceInfo } from '../../../sdk/source.ts';
import { attempt } from '../../../sdk/studio.ts';
import { EmbeddedViewer } from '../../../sdk/views/EmbeddedViewer.tsx';
import { Button, IconButton } from '../../../ui/Button.tsx';
import { UndecodedContext } from '../../../ui/FrameBytes.tsx';
import { TextInput } from '../../../ui/inputs.tsx';
import { Badge, Empty, Note, ProblemNote } from '../../../ui/messages.tsx';
import { armScreen, disarm, noteUndecodable, useAsDrivingView, useIsArmedHere } from '../state/teleop.ts';

type FieldProps = Pick<ComponentProps<typeof TextInput>, 'type' | 'prefix'> & {
  label: string;
  onEnter: (text: string) => void;
};

/** Enter sends its text and empties it. */
function Field({ label, onEnter, ...props }: FieldProps) {
  const [text, setText] = useState('');
  return (
    <form
      className="row"
      onSubmit={(event) => {
        event.preventDefault();
        if (text !== '') onEnter(text);
        setText('');
      }}
    >
      <TextInput
        className="grow"
        aria-label={label}
        placeholder={label}
        value={text}
        onChange={setText}
        {...props}
      />
    </form>
  );
}

/** The screenshot as something to work on. It takes input only while it is armed, live and on screen. */
export default function ScreenControlPanel() {
  const source = useSourceInfo();
  const { id, file } = source;
  const teleop = source.control?.teleop;
  const isScreen = useIsScreenWorld();
  const lock = useMotionLock();
  const held = heldBy(source);
  const embodiment = useManifest()?.embodiments.find(
    (each) => held.includes(each.id) && each.action_types.some((type) => SCREEN_ACTIONS.includes(type)),
  )?.id;
  const isArmed = useIsArmedHere();
  const [sendsMoves, setSendsMoves] = useState(false);
  const shownNs = useRef(0);
  const stage = useRef<HTMLDivElement>(null);
  useAsDrivingView(isScreen ? SCREENSHOT : undefined);

  if (!isScreen)
    return (
      <Empty icon={MonitorOff} title="This world is not a screen">
        That needs a <code>screenshot</code> channel and the actions of AWP’s GUI profile.
      </Empty>
    );
  const send = (input: ScreenInput) => attempt(engine.screenInput(id, input));
  const sendFromToolbar = (input: Omit<ScreenInput, 'shownNs'>) => {
    send({ ...input, shownNs: shownNs.current });
    stage.current?.querySelector('textarea')?.focus({ preventScroll: true });
  };
  const stop = teleop?.phase === 'disarmed' && teleop.cause && STOP_CAUSES[teleop.cause];
  const hint = embodiment === undefined ? 'You do not hold this screen.' : lock;

  const armedTools = (
    <>
      <Button key="disarm" look="stop" icon={Hand} onClick={() => disarm(id)}>
        Disarm <kbd>Esc</kbd>
      </Button>
      <Field
        label="Go to an address"
        type="url"
        prefix={<Globe />}
        onEnter={(url) => sendFromToolbar({ type: 'navigate', params: { url } })}
      />
      <Field
        label="Type a secret"
        type="password"
        prefix={<KeyRound />}
        onEnter={(text) => sendFromToolbar({ type: 'key_input', params: { text }, isSecret: true })}
      />
      <Button
        look="quiet"
        onClick={() => sendFromToolbar({ type: 'key_input', params: { keys: ['Escape'] } })}
      >
        Send Esc
      </Button>
      <IconButton
        icon={MousePointer2}
        label="Send pointer moves too"
        aria-pressed={sendsMoves}
        onClick={() => setSendsMoves(!sendsMoves)}
      />
    </>
  );
  const disarmedTools = (
    <>
      {embodiment === undefined ? (
        <Button look="primary" icon={Gamepad2} onClick={() => showDialog({ kind: 'take-control' })}>
          Take control…
        </Button>
      ) : (
        <Button
          key="arm"
          look="primary"
          icon={Power}
          disabled={lock !== undefined}
          onClick={() => attempt(armScreen(id, embodiment))}
        >
          Arm
        </Button>
      )}
      <span className="muted clip">
        {hint ?? (stop ? `Last stop: ${stop.text}` : 'Then click, type and scroll on the picture.')}
      </span>
    </>
  );
  const input = { isArmed, sendsMoves, send, onShown: (stampNs: number) => void (shownNs.current = stampNs) };
  return (
    <div className="panel screen-control">
      <div className="toolbar">
        <span role="status" data-testid="drive-phase">
          <Badge tone={isArmed ? 'accent' : 'muted'}>{isArmed ? 'Armed' : 'Disarmed'}</Badge>
        </span>
        {file ? (
          <span className="muted">A recording takes no input.</span>
        ) : isArmed ? (
          armedTools
        ) : (
          disarmedTools
        )}
      </div>
      <div ref={stage} className="fill" data-armed={isArmed}>
        <UndecodedContext value={noteUndecodable}>
          <ScreenInputContext value={input}>
            <EmbeddedViewer channel={SCREENSHOT} />
          </ScreenInputContext>
        </UndecodedContext>
        <div className="screen-control-note">
          {stop && teleop.isStopCurrent && <Note tone="fault">Input stopped. {stop.text}</Note>}
          {isArmed && teleop?.problem && <ProblemNote problem={teleop.problem} />}
        </div>
      </div>
    </div>
  );
}
