import { demoOf } from '../../sdk/demo.ts';
import { engine } from '../../sdk/engine.ts';
import type { Feature } from '../../sdk/feature.ts';
import { sourceState } from '../../sdk/source.ts';
import { OpeningDemo } from './OpeningDemo.tsx';
import { Tour, useTour } from './Tour.tsx';

export const demo: Feature = {
  banners: Tour,
  screen({ source, engine: state }) {
    const isOpening =
      source?.control?.demo &&
      source.control.choices?.mode === 'streaming' &&
      !sourceState(source.id).hasShownAgent;
    const opening = isOpening && demoOf(source, state);
    return opening && <OpeningDemo {...opening} />;
  },
  commands: {
    Demo: ({ source: shown, studio }) => {
      const source = demoOf(shown, studio)?.depot;
      const toggle = (control: 'isEStopEngaged' | 'isAgentRunning') => ({
        isChecked: source?.control?.demo?.[control] ?? false,
        run:
          source?.control?.demo &&
          (() => engine.controlDemo(source.id, { [control]: !source.control.demo?.[control] })),
      });
      return [
        { id: 'demo', title: 'Open the demo world', run: () => engine.openDemo('streaming') },
        {
          id: 'demo-lockstep',
          title: 'Open the demo world in lockstep (its agent waits for your ticks)',
          run: () => engine.openDemo('lockstep'),
        },
        {
          id: 'demo-tour',
          title: 'Show the tour',
          run: source?.control?.choices?.mode === 'streaming' && (() => useTour.setState({ isShown: true })),
        },
        { id: 'demo-agent', title: 'Demo agent', ...toggle('isAgentRunning') },
        {
          id: 'demo-e-stop',
          title: `${source?.control?.demo?.isEStopEngaged ? 'Release' : 'Engage'} Depot’s e-stop`,
          run: toggle('isEStopEngaged').run,
        },
      ];
    },
  },
};
