import type { ReactNode } from 'react';
import { useSource, useSourceInfo } from '../../sdk/source.ts';
import { showSource } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { Loading } from '../../ui/messages.tsx';
import { SetupWire } from '../../sdk/views/SetupWire.tsx';

/** A tapped agent with no session has only its wire to show. */
function SessionlessAgent() {
  const { name, tap } = useSourceInfo();
  return (
    <main className="fill setup">
      <div className="card scroll stack">
        <h2 className="clip">{name} has opened no session</h2>
        <p className="muted">
          The wire has all that it and the world have said. Look there for a world that could not be reached,
          a refused token, or an error in answer to <code>initialize</code> or <code>session.open</code>.
        </p>
        <div className="row">
          <Button onClick={() => showSource(tap?.id)}>Back to the tap</Button>
        </div>
      </div>
      <SetupWire />
    </main>
  );
}

/** Another program's agent. Its world's manifest may be invalid, so the panels do not wait for one. */
export function AgentScreen({ children }: { children: ReactNode }) {
  const isReady = useSource(({ moment, cursor }) => moment?.session !== undefined || cursor !== 'live');
  const isKnown = useSource(({ moment }) => moment !== undefined);
  if (isReady) return children;
  return isKnown ? <SessionlessAgent /> : <Loading>Opening…</Loading>;
}
