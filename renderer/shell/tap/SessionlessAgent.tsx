import { useSourceInfo } from '../../state/source.ts';
import { showSource } from '../../state/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { SetupWire } from '../start/SetupScreen.tsx';

/** A tapped agent with no session has only its wire to show. */
export function SessionlessAgent() {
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
