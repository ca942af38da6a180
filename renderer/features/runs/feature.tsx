import { lazy, Suspense } from 'react';
import type { Feature } from '../../sdk/feature.ts';
import { KeySection } from '../../sdk/views/KeySection.tsx';
import { Loading } from '../../ui/messages.tsx';

const RunsScreen = lazy(() => import('./RunsScreen.tsx'));

export const runs: Feature = {
  screen: ({ engine, overview }) =>
    overview === 'runs' && (
      <Suspense fallback={<Loading />}>
        <RunsScreen status={engine.scoring} />
      </Suspense>
    ),
  shortcutSections: () => (
    <KeySection
      title="Runs, in the table"
      rows={[
        ['Open a run at its worst moment', 'Enter'],
        ['Choose a run, to overlay or tag it', 'Space'],
        ['Choose all, or none', 'A'],
      ]}
    />
  ),
};
