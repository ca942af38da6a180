import { useEffect } from 'react';
import type { OpenDemo } from '../../sdk/demo.ts';
import { patchSource } from '../../sdk/source.ts';
import { showSource } from '../../sdk/studio.ts';
import { Loading } from '../../ui/messages.tsx';

/** After this the tap is shown all the same, since it says what it is waiting for. */
const PATIENCE_MS = 10_000;

/** The demo opens on its agent at work, so Depot's own tab waits for that and gives way. */
export function OpeningDemo({ depot: { id }, tap, agent }: OpenDemo) {
  const [tapId, hasAgent] = [tap?.id, agent !== undefined];
  useEffect(() => {
    const giveWay = () => {
      patchSource(id, { hasShownAgent: true });
      showSource(tapId ?? id);
    };
    const timer = setTimeout(giveWay, hasAgent ? 0 : PATIENCE_MS);
    return () => clearTimeout(timer);
  }, [id, tapId, hasAgent]);
  return <Loading>Starting the demo agent…</Loading>;
}
