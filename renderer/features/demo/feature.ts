import { engine } from '../../sdk/engine.ts';
import type { Feature } from '../../sdk/feature.ts';

export const demo: Feature = {
  commands: {
    Demo: ({ source }) => {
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
