import type { WorkspaceName } from '../../state/source.ts';

/** The panels that a workspace starts with, by where they stand. The viewers of its channels are added. */
export interface WorkspacePlan {
  title: string;
  left: string[];
  below: string[];
  /** Of the middle column's height, in percent. */
  belowShare: number;
  right: string[];
}

export const WORKSPACES: Record<WorkspaceName, WorkspacePlan> = {
  inspect: {
    title: 'Inspect',
    left: ['explorer'],
    below: ['plot', 'wire', 'findings', 'health'],
    belowShare: 34,
    right: ['actions', 'session'],
  },
  replay: {
    title: 'Replay',
    left: ['explorer'],
    below: ['basis', 'plot', 'wire', 'findings', 'compare'],
    belowShare: 46,
    right: ['actions', 'source', 'markers'],
  },
};

/** A workspace's plan for one source, and the name that its layout is saved under. */
export function planFor(name: WorkspaceName, isTapped: boolean): { savedAs: string; plan: WorkspacePlan } {
  const plan = WORKSPACES[name];
  return isTapped && name === 'inspect'
    ? {
        savedAs: 'inspect-tapped',
        plan: { ...plan, left: ['explorer', 'session'], right: ['actions', 'interventions'] },
      }
    : { savedAs: name, plan };
}
