import './interventions.css';
import { Hand, Play, Waypoints } from 'lucide-react';
import type { TappedAgentStatus } from '#shared/api/tap.ts';
import { useSource, useSourceInfo } from '../../sdk/source.ts';
import { intervene, stopTap, useTap } from '../../sdk/taps.ts';
import { Button } from '../../ui/Button.tsx';
import { CopyField } from '../../sdk/views/CopyField.tsx';
import { HoldNewAgents } from './HoldNewAgents.tsx';
import { Empty, Note } from '../../ui/messages.tsx';
import { Breakpoints } from './Breakpoints.tsx';
import { FaultControls } from './FaultControls.tsx';

/** It shows the agent as it is now, wherever the cursor is. */
export default function InterventionsPanel() {
  const source = useSourceInfo();
  const tap = useTap(source.tap?.id);
  const isPast = useSource(({ cursor }) => cursor !== 'live');
  if (!source.tap || !tap?.isListening)
    return (
      <Empty icon={Waypoints} title={tap ? 'The tap has stopped' : 'Only for an agent on a tap'}>
        Start a tap from the start screen to hold an agent’s requests or disturb its connection.
      </Empty>
    );
  const { agent } = source.tap;
  return (
    <div className="fill scroll interventions">
      {isPast && (
        <section>
          <Note tone="warn">These controls act on the present. Go live to let anything through.</Note>
        </section>
      )}
      <StopControl agent={agent} isPast={isPast} />
      <Breakpoints agent={agent} isPast={isPast} />
      <FaultControls agent={agent} />
      <section className="stack">
        <h3 className="heading">Tap</h3>
        <CopyField label="The tap’s address" text={tap.url} />
        <HoldNewAgents tap={tap} />
        <div className="row">
          <span className="muted grow clip">Relays to {tap.worldUrl}</span>
          <Button onClick={() => stopTap(tap)}>Stop the tap</Button>
        </div>
      </section>
    </div>
  );
}

function StopControl({ agent: { isStopped }, isPast }: { agent: TappedAgentStatus; isPast: boolean }) {
  const { id } = useSourceInfo();
  return (
    <section className="row">
      <p className="muted grow">
        {isStopped ? 'Stopped: its new actions are refused.' : 'Cancels its actions and refuses new ones.'}
      </p>
      {isStopped ? (
        <Button icon={Play} disabled={isPast} onClick={() => intervene(id, { kind: 'release-stop' })}>
          Let it act again
        </Button>
      ) : (
        <Button look="stop" icon={Hand} onClick={() => intervene(id, { kind: 'stop' })}>
          Stop this agent
        </Button>
      )}
    </section>
  );
}
