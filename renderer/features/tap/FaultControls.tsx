import { Scissors, VolumeX } from 'lucide-react';
import { useState, type SubmitEvent } from 'react';
import { NO_FAULTS, type Faults, type TappedAgentStatus } from '#shared/api/tap.ts';
import { formatNumber } from '#shared/base/format.ts';
import { useSourceInfo } from '../../sdk/source.ts';
import { intervene } from '../../sdk/taps.ts';
import { Button } from '../../ui/Button.tsx';
import { Labelled, NumberInput, type Typed } from '../../ui/inputs.tsx';

export function FaultControls({ agent: { faults, silence, session } }: { agent: TappedAgentStatus }) {
  const { id } = useSourceInfo();
  const isOpen = session?.state === 'open';
  return (
    <section className="stack">
      <h3 className="heading">Faults</h3>
      <FaultForm key={JSON.stringify(faults)} faults={faults} />
      <div className="row interventions-wrap">
        <Button icon={Scissors} disabled={!isOpen} onClick={() => intervene(id, { kind: 'cut-control' })}>
          Cut control
        </Button>
        <Button icon={Scissors} disabled={!isOpen} onClick={() => intervene(id, { kind: 'cut-streams' })}>
          Cut streams
        </Button>
      </div>
      <div className="row interventions-wrap">
        {(['agent', 'world'] as const).map((whose) => (
          <Button
            key={whose}
            icon={VolumeX}
            disabled={!isOpen || silence === whose || silence === 'both'}
            onClick={() => intervene(id, { kind: 'silence', whose })}
          >
            Silence the {whose}
          </Button>
        ))}
      </div>
      {silence && <p className="muted">Silence lasts as long as this connection. Cut control to end it.</p>}
    </section>
  );
}

/** A fault applies once it is whole, since each half-typed value would reach the agent. */
function FaultForm({ faults }: { faults: Faults }) {
  const { id } = useSourceInfo();
  const [delay, setDelay] = useState<Typed>(faults.delayMs);
  const [jitter, setJitter] = useState<Typed>(faults.jitterMs);
  const [drop, setDrop] = useState<Typed>(Number(formatNumber(faults.dropShare * 100)));
  const typed = {
    delayMs: Number(delay ?? 0),
    jitterMs: Number(jitter ?? 0),
    dropShare: Number(drop ?? 0) / 100,
  };
  const isEdited = JSON.stringify(typed) !== JSON.stringify(faults);
  const isClearing = !isEdited && Object.values(faults).some(Boolean);
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    intervene(id, { kind: 'faults', change: isClearing ? NO_FAULTS : typed });
  };
  return (
    <form className="interventions-faults" onSubmit={submit}>
      <Labelled label="Delay">
        <NumberInput unit="ms" value={delay} onChange={setDelay} />
      </Labelled>
      <Labelled label="Jitter">
        <NumberInput unit="ms" value={jitter} onChange={setJitter} />
      </Labelled>
      <Labelled label="Drop frames">
        <NumberInput unit="%" title="Of latest-wins channels, in streaming" value={drop} onChange={setDrop} />
      </Labelled>
      <Button type="submit" disabled={!isEdited && !isClearing}>
        {isClearing ? 'Clear' : 'Apply'}
      </Button>
    </form>
  );
}
