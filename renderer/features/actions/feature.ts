import { Zap } from 'lucide-react';
import { MAX_LISTED, moreCommand } from '../../sdk/commands.ts';
import { composeAction } from '../../sdk/draft.ts';
import { engine } from '../../sdk/engine.ts';
import type { Feature } from '../../sdk/feature.ts';
import { SHORTCUTS } from '../../sdk/shortcuts.ts';

export const actions: Feature = {
  panels: {
    actions: {
      title: 'Actions',
      icon: Zap,
      home: 'right',
      isEmpty: ({ session, selectedAction }) => session?.embodiments.length === 0 && !selectedAction,
      load: () => import('./ActionsPanel.tsx'),
    },
  },
  commands: {
    Act: ({ source, dock, session, isLocked }) => [
      {
        id: 'step',
        title: 'Step one tick',
        shortcut: SHORTCUTS.step,
        run:
          source?.control?.choices?.mode === 'lockstep' &&
          !isLocked &&
          !source.control.status.ticking &&
          (() => engine.advance(source.id, { count: 1 })),
      },
      {
        id: 'stop-ticking',
        title: 'Stop ticking',
        run: source?.control?.status.ticking && (() => engine.stopTicking(source.id)),
      },
      ...(session?.actionTypes ?? []).slice(0, MAX_LISTED).map((type) => ({
        id: `compose-${type}`,
        title: `Write ${type}…`,
        keywords: 'action send',
        run: source?.control && dock && (() => composeAction(source.id, type)),
      })),
      ...moreCommand(
        'more-actions',
        'action types, in the Explorer',
        session?.actionTypes ?? [],
        dock && (() => dock.focus('explorer')),
      ),
    ],
  },
};
