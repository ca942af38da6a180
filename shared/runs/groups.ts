import { asNumber, metricOf, agentOf, type Run } from './run.ts';
import { spreadOf, wilsonInterval, type Spread, type Tally } from './statistics.ts';

type KeyValue = string | number | null;

/** What runs can be grouped by. A run is in the group of each of its tags. */
export const GROUP_KEYS = {
  agent: (run: Run) => [agentOf(run) || null],
  'agent.name': ({ agent }: Run) => [agent.name],
  'agent.version': ({ agent }: Run) => [agent.version],
  world: ({ world }: Run) => [world],
  seed: ({ seed }: Run) => [seed],
  task: ({ task }: Run) => [task],
  outcome: ({ outcome }: Run) => [outcome],
  tag: ({ tags }: Run) => (tags.length > 0 ? tags : [null]),
  folder: ({ file }: Run) => [file.replace(/[/\\][^/\\]*[/\\]?$/, '')],
  file: ({ file }: Run) => [file],
} satisfies Record<string, (run: Run) => KeyValue[]>;
export type GroupKey = keyof typeof GROUP_KEYS;

export const isGroupKey = (name: string): name is GroupKey => Object.hasOwn(GROUP_KEYS, name);

export const DEFAULT_GROUPING: GroupKey[] = ['world', 'agent'];

export interface SuccessRate extends Tally {
  /** Those that could not be judged. They count among `runs`, and not among `successes`. */
  unjudged: number;
  success_rate: number;
  /** Wilson's, at 95%. */
  success_interval: [low: number, high: number];
}

export interface Group extends SuccessRate {
  key: Partial<Record<GroupKey, KeyValue>>;
  label: string;
  metrics: Record<string, Spread | null>;
}

/** A shadow run says nothing of what its agent would have achieved, so it counts neither for nor against that. */
export const realRuns = <Each extends Pick<Run, 'outcome'>>(runs: Each[]) =>
  runs.filter(({ outcome }) => outcome !== 'shadow');

export function successRateOf(runs: Pick<Run, 'success'>[]): SuccessRate {
  const successes = runs.filter(({ success }) => success === true).length;
  return {
    runs: runs.length,
    successes,
    unjudged: runs.filter(({ success }) => success === null).length,
    success_rate: runs.length > 0 ? successes / runs.length : 0,
    success_interval: wilsonInterval(successes, runs.length),
  };
}

/** With no judged run there is no rate to give, and 0% would mislead. */
export const hasRate = ({ runs, unjudged }: SuccessRate) => unjudged < runs;

let collator: Intl.Collator | undefined;
/** Version 1.10 comes after 1.9. */
export const compareNaturally = (a: string, b: string) =>
  (collator ??= new Intl.Collator('en', { numeric: true })).compare(a, b);

function labelOf(by: GroupKey[], values: KeyValue[]): string {
  const named = by.map((key, at) => {
    const value = values[at] ?? null;
    return value === null ? `no ${key.replace('agent.', '')}` : key === 'seed' ? `seed ${value}` : value;
  });
  return named.join(' · ') || 'All runs';
}

/** Each group with its runs, in the natural order of their labels. Shadow runs are grouped apart. */
export function groupRuns(
  runs: Run[],
  by: GroupKey[],
  metrics: string[],
): { group: Group; members: Run[] }[] {
  const found = new Map<string, { values: KeyValue[]; isShadow: boolean; members: Run[] }>();
  for (const run of runs) {
    const combinations = by.reduce<KeyValue[][]>(
      (before, key) => before.flatMap((values) => GROUP_KEYS[key](run).map((value) => [...values, value])),
      [[]],
    );
    for (const values of combinations) {
      const isShadow = run.outcome === 'shadow' && !by.includes('outcome');
      const text = JSON.stringify([values, isShadow]);
      const entry = found.get(text) ?? { values, isShadow, members: [] };
      found.set(text, entry);
      entry.members.push(run);
    }
  }
  return Array.from(found.values(), ({ values, isShadow, members }) => {
    const spread = (name: string) => spreadOf(members.flatMap((run) => asNumber(metricOf(run, name)) ?? []));
    const group: Group = {
      key: Object.fromEntries(by.map((key, at) => [key, values[at]])),
      label: labelOf(by, values) + (isShadow ? ' · shadow' : ''),
      ...successRateOf(members),
      metrics: Object.fromEntries(metrics.map((name) => [name, spread(name)])),
    };
    return { group, members };
  }).sort((a, b) => compareNaturally(a.group.label, b.group.label));
}
