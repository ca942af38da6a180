import type { Intervention } from '#shared/api/tap.ts';
import { engine } from '../../sdk/engine.ts';
import { showStart } from '../../sdk/start.ts';
import { stopTap } from '../../sdk/taps.ts';
import type { CommandList } from '../../sdk/commands.ts';
import { SHORTCUTS } from '../../sdk/shortcuts.ts';

export const tapCommands: CommandList = ({ studio, source, isLive }) => {
  const agent = source?.tap?.agent;
  const send = (intervention: Intervention) => source && (() => engine.intervene(source.id, intervention));
  const [oldest] = agent?.held ?? [];
  const isProbing = source?.control?.status.probe !== undefined;
  return [
    {
      id: 'start-tap',
      title: 'Start a tap…',
      keywords: 'debug agent relay proxy',
      run: () => showStart('tap'),
    },
    ...(studio?.taps ?? [])
      .filter(({ isListening }) => isListening)
      .map((tap) => ({
        id: `stop-tap-${tap.id}`,
        title: `Stop the tap at ${tap.url}`,
        run: () => stopTap(tap),
      })),
    {
      id: 'stop-agent',
      title: 'Stop this agent',
      keywords: 'halt cancel',
      run: agent && send({ kind: 'stop' }),
    },
    {
      id: 'release-held',
      title: 'Release the oldest held request',
      shortcut: SHORTCUTS.release,
      keywords: 'breakpoint step continue',
      run: isLive && oldest && send({ kind: 'release', handle: oldest.handle }),
    },
    {
      id: 'clear-interventions',
      title: 'Clear breakpoints and faults',
      run: agent && send({ kind: 'clear' }),
    },
    {
      id: 'probe',
      title: 'Probe mode',
      isChecked: isProbing,
      run: source?.control && (() => engine.setProbe(source.id, !isProbing)),
    },
  ];
};
