import './tour.css';
import { Check, X } from 'lucide-react';
import { use } from 'react';
import { flushSync } from 'react-dom';
import { create } from 'zustand';
import { heldBy } from '#shared/api/control-route.ts';
import type { EngineState } from '#shared/api/engine.ts';
import { DEMO_ROBOT, demoOf, type OpenDemo } from '../../sdk/demo.ts';
import { showDialog } from '../../sdk/dialog.ts';
import { showPanelOf } from '../../sdk/show-panel.ts';
import { SourceContext, useSources } from '../../sdk/source.ts';
import { showApprovals, showSource, useStudio } from '../../sdk/studio.ts';
import { Button, IconButton } from '../../ui/Button.tsx';

export const useTour = create<{ isShown: boolean; visited: string[] }>(() => ({
  isShown: true,
  visited: [],
}));

/** Each step only shows a place. What is decided or commanded there is still up to the user. */
function stepsOf({ agent }: OpenDemo): [title: string, show: (() => void) | undefined][] {
  const offerTakeover = (id: string) => {
    // A dialog goes with the source that was on screen before it.
    flushSync(() => showSource(id));
    showDialog({ kind: 'take-control' });
  };
  const isWorking = agent?.tap.agent.session?.state === 'open';
  return [
    ['See why it acts', agent && (() => showPanelOf(agent.id, 'story'))],
    ['Answer its request', showApprovals],
    ['Drive its robot', isWorking ? () => offerTakeover(agent.id) : undefined],
    ['Score its runs', () => useStudio.setState({ overview: 'runs' })],
  ];
}

/** Leads from the demo's first screen through the studio's jobs. It keeps out of the way of a drive. */
export function Tour({ engine }: { engine: EngineState }) {
  const source = use(SourceContext);
  const { isShown, visited } = useTour();
  const isDriving = useSources(
    (all) => source && all[source.id]?.workspace === 'teleop' && heldBy(source).length > 0,
  );
  const demo = demoOf(source, engine);
  if (!isShown || isDriving || demo?.depot.control?.choices?.mode !== 'streaming') return null;
  return (
    <nav className="row tour" aria-label="Tour of the demo">
      <p className="clip">An agent moves crates with {DEMO_ROBOT}.</p>
      {stepsOf(demo).map(([title, show], index) => (
        <Button
          key={title}
          look="quiet"
          disabled={!show}
          onClick={() => {
            useTour.setState({ visited: [...visited, title] });
            show?.();
          }}
        >
          <span className="tour-number" aria-hidden>
            {visited.includes(title) ? <Check /> : index + 1}
          </span>
          {title}
        </Button>
      ))}
      <span className="grow" />
      <IconButton icon={X} label="Hide the tour" onClick={() => useTour.setState({ isShown: false })} />
    </nav>
  );
}
