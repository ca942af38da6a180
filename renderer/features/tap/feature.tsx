import { CirclePause } from 'lucide-react';
import type { Feature } from '../../sdk/feature.ts';
import { isTapped } from '../../sdk/taps.ts';
import { AgentScreen } from './AgentScreen.tsx';
import { InterventionBanners } from './InterventionBanners.tsx';
import { tapCommands } from './tap-commands.ts';
import { TapScreen } from './TapScreen.tsx';
import { TappedStatus, TapTab } from './TapTitle.tsx';

export const tap: Feature = {
  panels: {
    interventions: {
      title: 'Interventions',
      icon: CirclePause,
      home: 'right',
      load: () => import('./InterventionsPanel.tsx'),
    },
  },
  commands: { Debug: tapCommands },
  screen: ({ engine, source, tap: shown }, workbench) =>
    source?.tap ? (
      <AgentScreen>{workbench}</AgentScreen>
    ) : (
      shown && <TapScreen tap={shown} sources={engine.sources} />
    ),
  sourceStatus: (source, { sources }) =>
    isTapped(source) && <TappedStatus source={source} sources={sources} />,
  tabs: ({ engine }) =>
    engine.taps.map((each) => <TapTab key={each.id} tap={each} sources={engine.sources} />),
  banners: ({ engine }) => <InterventionBanners sources={engine.sources} taps={engine.taps} />,
};
