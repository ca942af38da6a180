// Chooses what of two sources is compared.
import type { Comparison, ComparisonOptions } from '#shared/model/comparison.ts';
import { findChannel } from '#shared/awp/manifest.ts';
import { declined, ProblemError } from '#shared/base/problem.ts';
import { requireReadable } from '../../recording/disk-file.ts';
import { requireAwp } from '../../recording/not-ours.ts';
import { findSession, refuseOverlap, withSession } from './one-session.ts';
import type { Source } from '../../recording/source.ts';
import { compareSources } from './compare.ts';

export interface RunChoice extends ComparisonOptions {
  sessionA?: string;
  sessionB?: string;
}

const idsOf = ({ fold }: Source) => fold.sessions.upTo(Infinity).map(({ id }) => id);

function checkChannels(sources: Source[], names: string[]): void {
  const seen = new Set(sources.flatMap(({ store }) => store.channels.map(({ channel }) => channel)));
  const manifests = sources.flatMap(({ fold }) => fold.manifests.upTo(Infinity));
  const unknown = names.find(
    (name) => !seen.has(name) && !manifests.some(({ manifest }) => findChannel(manifest, name)),
  );
  if (unknown === undefined) return;
  throw new ProblemError({
    kind: 'invalid-input',
    title: `Neither run has a channel “${unknown}”`,
    detail: `The channels with frames are: ${[...seen].join(', ') || 'none'}.`,
  });
}

/** Of a source with several sessions it takes the one that is named, or else the one that the other run has too. */
export async function compareRuns(
  a: Source,
  b: Source,
  signal: AbortSignal,
  { sessionA, sessionB, ...options }: RunChoice = {},
): Promise<Comparison> {
  for (const source of [a, b]) requireAwp(source);
  const { tolerance = 0, ignoredChannels = [] } = options;
  if (!(Number.isFinite(tolerance) && tolerance >= 0)) throw declined('A tolerance is a number, 0 or more');
  checkChannels([a, b], ignoredChannels);
  await Promise.all([a, b].map(requireReadable));
  const notes: string[] = [];
  const choose = (name: 'A' | 'B', source: Source, asked: string | undefined, others: string[]) => {
    const ids = idsOf(source);
    const shared = ids.filter((id) => id !== '' && others.includes(id));
    const id = asked ?? (shared.length === 1 ? shared[0] : undefined);
    if (id === undefined) {
      const advice = {
        advice: 'Export one of its sessions as a recording, and compare that.',
        commandAdvice: `Name one with --session-${name.toLowerCase()} ID.`,
      };
      refuseOverlap(source, `${name} holds more than one run`, advice);
      return undefined;
    }
    if (ids.length > 1) notes.push(`Of the ${ids.length} sessions in ${name}, only ${id} was compared.`);
    return findSession(source, id);
  };
  const inA = choose('A', a, sessionA, sessionB === undefined ? idsOf(b) : [sessionB]);
  const inB = choose('B', b, sessionB, sessionA === undefined ? idsOf(a) : [sessionA]);
  const comparison = await withSession(a, inA, signal, (runA) =>
    withSession(b, inB, signal, (runB) => compareSources(runA, runB, signal, options)),
  );
  return { ...comparison, notes: [...notes, ...comparison.notes] };
}
