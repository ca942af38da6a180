import { engine } from '../../sdk/engine.ts';
import { useLiveSource, useSource } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { Loading, ProblemNote } from '../../ui/messages.tsx';
import { ProbeControls, ProbeOffer } from '../../sdk/views/Probe.tsx';
import { SetupWire } from '../../sdk/views/SetupWire.tsx';
import { AddressForm } from './AddressForm.tsx';
import { SessionForm } from './SessionForm.tsx';

/** Between an address and a session. What has crossed the wire so far stays in view, above all when it failed. */
export function SetupScreen() {
  const { id, address, status } = useLiveSource();
  const world = useSource((state) => state.world);
  const { phase, problem } = status;

  const hasFailed = phase === 'failed' || phase === 'closed';
  const isChoosing = world && (phase === 'negotiated' || phase === 'opening');
  return (
    <main className="fill setup">
      <div className="card scroll stack">
        {hasFailed && (
          <>
            <h2 className="clip">Could not connect to {address.url}</h2>
            {problem && (
              <ProblemNote problem={problem}>
                <div className="row">
                  <ProbeOffer problem={problem} />
                </div>
              </ProblemNote>
            )}
            <AddressForm
              initial={address}
              asksConsent={problem?.kind === 'needs-consent'}
              action="Try again"
              onSubmit={(request) => attempt(engine.reconnect(id, { request, reopen: false }))}
            />
          </>
        )}
        {isChoosing && <SessionForm key={JSON.stringify(world.manifest)} {...world} />}
        {status.probe && (hasFailed || isChoosing) && <ProbeControls />}
        {!hasFailed && !isChoosing && (
          <>
            <Loading>Reading the manifest of {address.url}…</Loading>
            <Button onClick={() => attempt(engine.remove(id))}>Cancel</Button>
          </>
        )}
      </div>
      <SetupWire />
    </main>
  );
}
