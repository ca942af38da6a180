// Which group each is held to, and what that shows.
import { realRuns, type Group } from '#shared/runs/groups.ts';
import { compareWithBaseline, type BaselineComparison } from '#shared/runs/regression.ts';
import type { Run } from '#shared/runs/run.ts';

export interface RunGroup {
  group: Group;
  members: Run[];
}

export interface ComparedGroup extends RunGroup {
  against?: { label: string; comparison: BaselineComparison; hasImproved: boolean };
}

/** The same for groups that differ only in the version of one agent, in one world. */
function lineageOf({ group: { key }, members }: RunGroup): string | undefined {
  const { agent, 'agent.version': version, ...rest } = key;
  const kinds = new Set(members.map((run) => JSON.stringify([run.world, run.agent.name])));
  return (agent ?? version ?? null) === null || kinds.size > 1 ? undefined : JSON.stringify([rest, ...kinds]);
}

const isNumbered = ({ members }: RunGroup) => /^v?\d+([.-]|$)/.test(members[0]?.agent.version ?? '');
const firstStart = ({ members }: RunGroup) =>
  members.reduce(
    (first, { started_at }) => Math.min(first, Date.parse(started_at ?? '') || Infinity),
    Infinity,
  );

/** Each is held to the user's baseline, or else to the version before it. Versions such as commits go by when they first ran. */
export function compareGroups(groups: RunGroup[], baselineLabel: string | undefined): ComparedGroup[] {
  const lineages = new Map<string, RunGroup[]>();
  const real = new Set(groups.filter(({ members }) => realRuns(members).length > 0));
  for (const each of real) {
    const lineage = lineageOf(each);
    if (lineage !== undefined) lineages.set(lineage, [...(lineages.get(lineage) ?? []), each]);
  }
  const earlier = new Map<RunGroup, RunGroup | undefined>();
  for (const line of lineages.values()) {
    if (!line.every(isNumbered)) line.sort((a, b) => firstStart(a) - firstStart(b) || 0);
    line.forEach((each, at) => earlier.set(each, line[at - 1]));
  }
  const baseline = groups.find(({ group }) => group.label === baselineLabel);
  return groups.map((each) => {
    const other = baseline ?? earlier.get(each);
    const judged = other?.members.filter(({ success }) => success !== null) ?? [];
    if (!other || other === each || !real.has(each) || judged.length === 0) return each;
    const comparison = compareWithBaseline(each.members, other.members);
    const hasImproved = !comparison.regressed && compareWithBaseline(judged, each.members).regressed;
    return { ...each, against: { label: other.group.label, comparison, hasImproved } };
  });
}
