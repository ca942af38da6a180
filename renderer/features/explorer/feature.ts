import { Compass } from 'lucide-react';
import { MAX_LISTED, moreCommand } from '../../sdk/commands.ts';
import type { Feature } from '../../sdk/feature.ts';
import { viewersOf } from '../../sdk/registry.tsx';

export const explorer: Feature = {
  panels: {
    explorer: {
      title: 'Explorer',
      icon: Compass,
      home: 'left',
      worksWithoutAwp: true,
      load: () => import('./ExplorerPanel.tsx'),
    },
  },
  commands: {
    Panels: ({ dock, manifest }) => [
      ...(manifest?.observation_channels ?? []).slice(0, MAX_LISTED).map((channel) => ({
        id: `channel-${channel.id}`,
        title: `Open channel ${channel.id}`,
        run: dock && (() => dock.focus(viewersOf(channel)[0]?.kind ?? '', { channel: channel.id })),
      })),
      ...moreCommand(
        'more-channels',
        'channels, in the Explorer',
        manifest?.observation_channels.map(({ id }) => id) ?? [],
        dock && (() => dock.focus('explorer')),
      ),
    ],
  },
};
