import './start.css';
import { ChevronRight, KeyRound, Play, Trash2 } from 'lucide-react';
import { useTransition } from 'react';
import type { EngineState } from '#shared/api/engine.ts';
import iconUrl from '../../../assets/icon.svg';
import { engine as engineApi } from '../../state/engine.ts';
import { attempt, reportProblem } from '../../state/studio.ts';
import { IconButton } from '../../ui/Button.tsx';
import { Badge, ProblemNote } from '../../ui/messages.tsx';
import { AddressForm } from './AddressForm.tsx';
import { GameBridgeCard } from './GameBridgeCard.tsx';
import { Library } from './Library.tsx';
import { RecentFiles } from './RecentFiles.tsx';
import { TapForm } from './TapForm.tsx';

const day = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });
const formatDay = (iso: string) => (Number.isNaN(Date.parse(iso)) ? '' : day.format(new Date(iso)));

export function StartScreen({ engine }: { engine: EngineState }) {
  const [isStarting, start] = useTransition();
  const openDemo = () => start(() => engineApi.openDemo('streaming').then(() => undefined, reportProblem));
  return (
    <main className="fill scroll start">
      <div className="start-columns">
        <header className="row start-header">
          <img src={iconUrl} alt="" width={44} height={44} />
          <div>
            <h1>AWP Studio</h1>
            <p className="muted">Watch any Agent World Protocol world, act in it, and see every message.</p>
          </div>
        </header>
        {engine.problem && <ProblemNote problem={engine.problem} />}

        <div className="start-column">
          <button type="button" className="card row start-demo" disabled={isStarting} onClick={openDemo}>
            <span className="start-demo-icon">
              <Play />
            </span>
            <span className="grow">
              <strong>{isStarting ? 'Starting Depot…' : 'Open the demo world'}</strong>
              <span className="muted">
                Depot: a warehouse robot with a camera, a lidar and crates to move.
              </span>
            </span>
            <ChevronRight className="muted" />
          </button>

          <section className="card stack">
            <h2>Connect to a world</h2>
            <AddressForm action="Connect" onSubmit={(request) => attempt(engineApi.connect(request))} />
          </section>

          <GameBridgeCard bridge={engine.gameBridge} />

          {engine.savedWorlds.length > 0 && (
            <section className="card stack" aria-label="Saved worlds">
              <h2>Saved worlds</h2>
              <ul>
                {engine.savedWorlds.map(({ url, name, caFile, allowCleartextToken, hasToken, openedAt }) => (
                  <li key={url} className="row saved-world">
                    <button
                      type="button"
                      className="row grow"
                      onClick={() =>
                        attempt(engineApi.connect({ address: { url, caFile, allowCleartextToken } }))
                      }
                    >
                      <strong className="clip">{name}</strong>
                      <code className="muted clip grow">{url}</code>
                      {hasToken && <Badge icon={KeyRound}>token kept</Badge>}
                      <span className="muted">{formatDay(openedAt)}</span>
                    </button>
                    <IconButton
                      icon={Trash2}
                      label={`Forget ${name} at ${url}`}
                      onClick={() => attempt(engineApi.forgetWorld(url))}
                    />
                  </li>
                ))}
              </ul>
            </section>
          )}
        </div>
        <div className="start-column">
          <TapForm />
          <RecentFiles files={engine.recentFiles} />
          <Library />
        </div>
      </div>
    </main>
  );
}
