import type { SourceInfo } from '#shared/api/engine.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { shadowOf } from '#shared/awp/shadow-extension.ts';
import { isForeign } from '#shared/data/file-status.ts';
import { isScreenWorld } from '#shared/screen/profile.ts';
import { demoOf, holdsDemoRobot } from '../../sdk/demo.ts';
import { patchSource, sourceState, type WorkspaceName } from '../../sdk/source.ts';
import { useStudio, type Overview } from '../../sdk/studio.ts';
import { demoLayout } from './demo-layout.ts';
import type { LayoutNode } from './layout.ts';
import { screenLayout } from './screen-layout.ts';
import { teleopLayout } from './teleop-layout.ts';
import { topicsLayout } from './topics-layout.ts';

/** The panels that a workspace starts with, by where they stand. The viewers of its channels are added. */
interface ColumnPlan {
  title: string;
  left: string[];
  below: string[];
  /** Of the middle column's height, in percent. */
  belowShare: number;
  right: string[];
}

/** A workspace is three columns, or has a shape of its own. */
export type WorkspacePlan =
  | ColumnPlan
  | { title: string; layOut: (channels: Channel[], widthPx: number) => LayoutNode };

const WORKSPACES: Record<WorkspaceName, WorkspacePlan> = {
  inspect: {
    title: 'Inspect',
    left: ['explorer'],
    below: ['plot', 'wire', 'findings', 'health'],
    belowShare: 34,
    right: ['actions', 'session'],
  },
  teleop: { title: 'Teleop', layOut: teleopLayout },
  replay: {
    title: 'Replay',
    left: ['explorer'],
    below: ['basis', 'story', 'plot', 'wire', 'findings', 'compare'],
    belowShare: 46,
    right: ['actions', 'source', 'markers', 'episodes'],
  },
};

export const isObserved = (name: WorkspaceName, source: SourceInfo | undefined) =>
  name === 'inspect' && source?.control?.choices?.embodiments.length === 0;

interface Planned {
  plan: WorkspacePlan;
  savedAs: string;
  /** The saved layout that it takes while it has none of its own. */
  beginsAs?: string;
}

function planOfRole(name: WorkspaceName, source: SourceInfo | undefined): Planned {
  const plan = WORKSPACES[name];
  if (isForeign(source?.file)) return { savedAs: name, plan: { title: plan.title, layOut: topicsLayout } };
  if (name === 'replay' && source && 'below' in plan && shadowOf(sourceState(source.id).world?.manifest))
    return { savedAs: 'replay-shadow', plan: { ...plan, below: ['shadow', ...plan.below] } };
  if (name === 'inspect' && source && holdsDemoRobot(source) && demoOf(source, useStudio.getState().engine))
    return { savedAs: 'inspect-demo', plan: { title: plan.title, layOut: demoLayout } };
  if (isObserved(name, source))
    return {
      savedAs: 'inspect-observer',
      beginsAs: name,
      plan: { ...plan, left: ['explorer', 'session'], right: [] },
    };
  return source?.tap && name === 'inspect'
    ? {
        savedAs: 'inspect-tapped',
        plan: {
          ...plan,
          left: ['explorer', 'session'],
          below: ['plot', 'story', 'reasoning', 'wire', 'findings', 'health'],
          right: ['actions', 'interventions'],
        },
      }
    : { savedAs: name, plan };
}

/** A workspace's plan for one source, and the name that its layout is saved under. */
export function planFor(name: WorkspaceName, source: SourceInfo | undefined): Planned {
  const { plan, ...names } = planOfRole(name, source);
  if (!source || !isScreenWorld(sourceState(source.id).world?.manifest)) return { ...names, plan };
  const { below = [], right = ['actions'] } = 'below' in plan ? plan : {};
  const layOut = screenLayout({
    takesInput: name === 'teleop',
    below: below.filter((kind) => kind !== 'plot'),
    right: right.length > 0 ? right : ['session'],
  });
  return { ...names, plan: { title: plan.title, layOut } };
}

const OVERVIEWS: Record<Overview, string> = { approve: 'Approve', runs: 'Runs' };

const isOverview = (name: WorkspaceName | Overview): name is Overview => Object.hasOwn(OVERVIEWS, name);

export const WORKSPACE_CHOICES = (['inspect', 'approve', 'teleop', 'replay', 'runs'] as const).map(
  (value) => ({
    value,
    label: isOverview(value) ? OVERVIEWS[value] : WORKSPACES[value].title,
  }),
);

export const hasWorkspace = (source: SourceInfo | undefined, name: WorkspaceName | Overview) =>
  isOverview(name) || (source !== undefined && (name === 'replay' || !isForeign(source.file)));

export function showWorkspace(id: string | undefined, name: WorkspaceName | Overview): void {
  useStudio.setState({ overview: isOverview(name) ? name : undefined });
  if (id !== undefined && !isOverview(name)) patchSource(id, { workspace: name });
}
