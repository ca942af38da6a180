import type { Feature } from '../../sdk/feature.ts';
import { LinkBanner } from './LinkBanner.tsx';
import { SessionStatus } from './SessionStatus.tsx';
import { SimulatorBanner } from './SimulatorBanner.tsx';
import { StartScreen } from './StartScreen.tsx';
import { WorldScreen } from './WorldScreen.tsx';

export const connect: Feature = {
  screen({ engine, source, tap, overview }, workbench) {
    if (source) return source.kind === 'live' && <WorldScreen>{workbench}</WorldScreen>;
    return !tap && !overview && <StartScreen engine={engine} />;
  },
  sourceStatus: (source) => source.kind === 'live' && <SessionStatus source={source} />,
  sourceBanners: () => (
    <>
      <SimulatorBanner />
      <LinkBanner />
    </>
  ),
};
