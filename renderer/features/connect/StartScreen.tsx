import './start.css';
import { Play } from 'lucide-react';
import { useTransition } from 'react';
import type { EngineState } from '#shared/api/engine.ts';
import iconUrl from '../../../assets/icon.svg';
import { engine as engineApi } from '../../sdk/engine.ts';
import { Slot } from '../../sdk/registry.tsx';
import { reportProblem } from '../../sdk/studio.ts';
import { ProblemNote } from '../../ui/messages.tsx';
import { Jobs } from './Jobs.tsx';
import { RecentFiles } from './RecentFiles.tsx';
import { SavedWorlds } from './SavedWorlds.tsx';
import { ConnectTabs } from './ConnectTabs.tsx';

export function StartScreen({ engine }: { engine: EngineState }) {
  const [isStarting, start] = useTransition();
  const openDemo = () => start(() => engineApi.openDemo('streaming').then(() => undefined, reportProblem));
  return (
    <main className="fill scroll start">
      <div className="start-columns">
        <header className="row start-header">
          <img src={iconUrl} alt="" width={44} height={44} />
          <div className="grow">
            <h1>AWP Studio</h1>
            <p className="muted">Watch any Agent World Protocol world, act in it, and see every message.</p>
          </div>
          <button type="button" className="row start-demo" disabled={isStarting} onClick={openDemo}>
            <Play />
            <span>
              <strong>{isStarting ? 'Starting Depot…' : 'Open the demo world'}</strong>A warehouse with two
              robots: one is yours, one an agent’s.
            </span>
          </button>
        </header>
        {engine.problem && <ProblemNote problem={engine.problem} />}
        <Jobs />
        <div className="start-column">
          <ConnectTabs gameBridge={engine.gameBridge} />
          <SavedWorlds worlds={engine.savedWorlds} />
        </div>
        <div className="start-column">
          <Slot name="startCards" />
          <RecentFiles files={engine.recentFiles} />
        </div>
      </div>
    </main>
  );
}
