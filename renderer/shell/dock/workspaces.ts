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
    below: ['basis', 'plot', 'wire', 'findings'],
    belowShare: 46,
    right: ['actions', 'source', 'markers'],
  },
};
