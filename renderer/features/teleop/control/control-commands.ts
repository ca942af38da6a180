import { heldBy } from '#shared/api/control-route.ts';
import { showDialog } from '../../../sdk/dialog.ts';
import { disarm } from '../state/teleop.ts';
import { SHORTCUTS } from '../../../sdk/shortcuts.ts';
import { stoppable, stopWorlds } from './world-stop.ts';
import type { CommandList } from '../../../sdk/commands.ts';

export const controlCommands: CommandList = ({ studio, source, manifest }) => [
  {
    id: 'take-control',
    title: 'Take control…',
    keywords: 'over takeover drive teleop transfer',
    run: source && !source.file && manifest && (() => showDialog({ kind: 'take-control' })),
  },
  {
    id: 'hand-back',
    title: 'Hand back control…',
    keywords: 'release transfer',
    run: source && heldBy(source).length > 0 && (() => showDialog({ kind: 'hand-back' })),
  },
  {
    id: 'stop-world',
    title: 'Send the world’s stop action',
    shortcut: SHORTCUTS.stopWorld,
    keywords: 'halt brake',
    run: stoppable(studio).length > 0 && stopWorlds,
  },
  {
    id: 'disarm',
    title: 'Disarm',
    keywords: 'stop driving',
    run: source?.control && source.control.teleop.phase !== 'disarmed' && (() => disarm(source.id)),
  },
];
