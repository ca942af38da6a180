import type { SessionFacts } from '#shared/model/moment.ts';
import './session.css';
import { Camera, RotateCcw, Unplug } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { AdminOperation } from '#shared/awp/schemas/common.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { isSeed, textTask } from '#shared/awp/choices.ts';
import { engine } from '../../sdk/engine.ts';
import { chooseAgain, disconnect } from '../../sdk/sessions.ts';
import { useLiveSource, useManifest, useMotionLock, useSession, useSourceInfo } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { NumberInput, Select, type Typed } from '../../ui/inputs.tsx';
import { Facts, Loading } from '../../ui/messages.tsx';
import { Popover, PopoverClose } from '../../ui/overlays.tsx';
import { ProbeControls } from '../../sdk/views/Probe.tsx';

interface PartProps {
  manifest: WorldManifest;
  session: SessionFacts;
}

/** The session itself: its task, and what its admin grants allow. */
export default function SessionPanel() {
  const source = useSourceInfo();
  const { control } = source;
  const manifest = useManifest();
  const session = useSession();
  if (!manifest || !session) return <Loading />;
  const { world, capabilities = {} } = manifest;
  return (
    <div className="fill scroll session">
      <section className="stack">
        <Facts
          facts={{
            World: `${world.name} ${world.version}, by ${world.vendor}`,
            Address: control && <code>{control.address.url}</code>,
            Agent: !control && session.agent,
            State: session.state,
            Task: !control && session.task,
            'Ticks by': session.mode === 'lockstep' && manifest.tick_authority,
          }}
        />
        {control && (
          <div className="row">
            <Button
              onClick={() => chooseAgain(source)}
              title="Grants are fixed, so this ends the session and opens another"
            >
              Change role or grants…
            </Button>
            <Button
              icon={Unplug}
              disabled={control.status.phase !== 'open'}
              onClick={() => disconnect(source)}
            >
              Disconnect
            </Button>
          </div>
        )}
      </section>
      {control && capabilities.task && session.embodiments.length > 0 && (
        <TaskEditor key={session.task} session={session} />
      )}
      {control && capabilities.snapshot && <Snapshots session={session} />}
      {control && manifest.initial_states && <Reset manifest={manifest} session={session} />}
      {control && <ProbeControls />}
    </div>
  );
}

function TaskEditor({ session }: Pick<PartProps, 'session'>) {
  const { id } = useSourceInfo();
  const isLocked = useMotionLock() !== undefined;
  const [text, setText] = useState(session.task ?? '');
  const task = textTask(text);
  return (
    <section className="stack">
      <h3 className="heading">Task</h3>
      <textarea
        className="input"
        aria-label="Task"
        rows={3}
        placeholder="What this session is trying to do. Approvers and the audit log see it."
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <div className="row">
        <Button
          disabled={isLocked || !task || text === session.task}
          onClick={() => task && attempt(engine.updateTask(id, task))}
        >
          Update task
        </Button>
      </div>
    </section>
  );
}

function Missing({ session, grants }: Pick<PartProps, 'session'> & { grants: AdminOperation[] }) {
  const missing = grants.filter((grant) => !session.admin.includes(grant));
  return (
    missing.length > 0 && (
      <p className="muted">
        This session has no {missing.join(' or ')} grant. Ask for it with “Change role or grants”.
      </p>
    )
  );
}

/** A restore or a reset reaches everyone in the world, so it is asked twice. */
function Confirmed({
  verb,
  disabled,
  onConfirm,
  children,
}: {
  verb: string;
  disabled: boolean;
  onConfirm: () => void;
  children: ReactNode;
}) {
  return (
    <Popover
      label={verb}
      trigger={
        <Button icon={RotateCcw} disabled={disabled}>
          {verb}…
        </Button>
      }
    >
      <p>{children} Every session’s unfinished actions will be cancelled.</p>
      <PopoverClose asChild>
        <Button look="primary" disabled={disabled} onClick={onConfirm}>
          {verb} the world
        </Button>
      </PopoverClose>
    </Popover>
  );
}

function Snapshots({ session }: Pick<PartProps, 'session'>) {
  const { id, status } = useLiveSource();
  const isLocked = useMotionLock() !== undefined;
  return (
    <section className="stack">
      <h3 className="heading">Snapshots</h3>
      {status.snapshots.map(({ handle, tick, takenAt }, index) => (
        <div key={handle} className="row">
          <span>Snapshot {index + 1}</span>
          <span className="muted grow">
            {new Date(takenAt).toLocaleTimeString()}
            {tick !== undefined && ` · tick ${tick}`}
          </span>
          <Confirmed
            verb="Restore"
            disabled={isLocked || !session.admin.includes('restore')}
            onConfirm={() => attempt(engine.restore(id, handle))}
          >
            The whole world goes back to snapshot {index + 1}.
          </Confirmed>
        </div>
      ))}
      <div className="row">
        <Button
          icon={Camera}
          disabled={isLocked || !session.admin.includes('snapshot')}
          onClick={() => attempt(engine.snapshot(id))}
        >
          Take a snapshot
        </Button>
      </div>
      <Missing session={session} grants={['snapshot', 'restore']} />
    </section>
  );
}

function Reset({ manifest: { initial_states: states = [], capabilities }, session }: PartProps) {
  const { id } = useSourceInfo();
  const isLocked = useMotionLock() !== undefined;
  const [state, setState] = useState(states[0] ?? '');
  const [seed, setSeed] = useState<Typed>();
  const reset = () =>
    attempt(engine.reset(id, { initial_state: state, seed: typeof seed === 'number' ? seed : undefined }));
  return (
    <section className="stack">
      <h3 className="heading">Reset</h3>
      <div className="row">
        <Select className="grow" label="Initial state" value={state} options={states} onChange={setState} />
        {capabilities?.seed && (
          <NumberInput
            className="grow"
            aria-label="Seed"
            placeholder="seed"
            aria-invalid={!isSeed(seed)}
            value={seed}
            onChange={setSeed}
          />
        )}
        <Confirmed
          verb="Reset"
          disabled={isLocked || !isSeed(seed) || !session.admin.includes('reset')}
          onConfirm={reset}
        >
          The whole world goes back to “{state}”.
        </Confirmed>
      </div>
      <Missing session={session} grants={['reset']} />
    </section>
  );
}
