import type { ReactNode } from 'react';
import type { Route } from '../sdk/feature.ts';
import { useMomentSync } from '../sdk/moment.ts';
import { features } from '../sdk/registry.tsx';
import { useSource, useSourceInfo, workspaceOf } from '../sdk/source.ts';
import { Loading } from '../ui/messages.tsx';
import { Banners } from './Banners.tsx';
import { CompanionViews } from './timeline/CompanionViews.tsx';
import { useHasLookedAtData } from './dock/empty-panels.ts';
import { Workspace } from './dock/Workspace.tsx';
import { Timeline } from './timeline/Timeline.tsx';

function Workbench() {
  const source = useSourceInfo();
  const workspace = useSource((state) => workspaceOf(source, state));
  const isPast = useSource(({ cursor }) => cursor !== 'live' && !source.file);
  if (!useHasLookedAtData()) return <Loading>Opening…</Loading>;
  return (
    <>
      <Banners />
      <main className="fill workspace" data-past={isPast}>
        <Workspace key={workspace} name={workspace} />
      </main>
      <Timeline />
      <CompanionViews />
    </>
  );
}

function SourceScreen({ children }: { children: ReactNode }) {
  useMomentSync();
  return children;
}

const WORKBENCH = <Workbench />;

/** The screen of the first feature that has one for the route. */
export function Screen({ engine, source, tap, overview }: Route) {
  const route = overview ? { engine, overview } : { engine, source, tap, overview };
  const screen = features()
    .map((feature) => feature.screen?.(route, WORKBENCH))
    .find(Boolean);
  return route.source ? <SourceScreen>{screen}</SourceScreen> : screen;
}
