import { CircleAlert, PlugZap, Unplug } from 'lucide-react';
import { engine } from '../../sdk/engine.ts';
import { useSourceInfo } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { ProbeOffer } from '../../sdk/views/Probe.tsx';
import { Banner, inOneLine } from '../../ui/Banner.tsx';
import { Button } from '../../ui/Button.tsx';

export function LinkBanner() {
  const { id, control } = useSourceInfo();
  if (!control) return null;
  const { phase, problem } = control.status;
  const redial = (reopen: boolean) => () => attempt(engine.reconnect(id, { reopen }));
  const actions = (
    <>
      <Button look="primary" onClick={redial(true)}>
        Reopen with the same choices
      </Button>
      <Button onClick={redial(false)}>Choose again…</Button>
    </>
  );
  if (phase === 'resuming') {
    return (
      <Banner
        tone="warn"
        icon={PlugZap}
        title="The connection was lost."
        actions={<Button onClick={() => attempt(engine.disconnect(id))}>Stop trying</Button>}
      >
        Resuming the session. Until then what you see is old, and a cancel cannot be delivered. Nothing will
        be sent twice.
      </Banner>
    );
  }
  if (phase === 'closed')
    return (
      <Banner tone="muted" icon={Unplug} title="Disconnected." actions={actions}>
        What was received can still be looked through.
      </Banner>
    );
  return (
    phase === 'failed' &&
    problem && (
      <Banner
        tone="fault"
        icon={CircleAlert}
        title={`${problem.title}.`}
        actions={
          <>
            {actions}
            <ProbeOffer problem={problem} />
          </>
        }
      >
        {inOneLine(problem)}
      </Banner>
    )
  );
}
