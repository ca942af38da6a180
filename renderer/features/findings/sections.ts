import type { Extent } from '#shared/model/timeline.ts';
import { formatTime } from '#shared/base/format.ts';
import { scopeKey, type FindingGroup } from '#shared/model/finding.ts';

export interface FindingSection {
  key: string;
  title: string;
  /** Set on what a live source has left behind, by opening another session. */
  isPast: boolean;
  findings: FindingGroup[];
}

/** The source as a whole, then its sessions and failed connections, the newest first. Errors lead in each. */
export function findingSections(
  findings: FindingGroup[],
  sessions: Extent['sessions'],
  isLive: boolean,
): FindingSection[] {
  const current = isLive ? sessions.at(-1) : undefined;
  const sections = new Map<string, FindingSection & { fromNs: number }>();
  const sectionOf = ({ session, connection, timeNs = 0 }: Partial<FindingGroup>) => {
    const key = scopeKey({ session, connection });
    const isWhole = !session && connection === undefined;
    const fromNs = isWhole ? Number.MAX_SAFE_INTEGER : (session?.openedNs ?? timeNs);
    const name = session ? `Session ${session.id}`.trim() : 'A connection without a session';
    const title = isWhole ? `The ${isLive ? 'recording' : 'file'}` : `${name}, from ${formatTime(fromNs)}`;
    const section = sections.get(key) ?? {
      key,
      title,
      fromNs,
      isPast: fromNs < (current?.openedNs ?? 0),
      findings: [],
    };
    sections.set(key, section);
    return section;
  };
  for (const finding of findings.toSorted(
    (a, b) => Number(b.severity === 'error') - Number(a.severity === 'error'),
  ))
    sectionOf(finding).findings.push(finding);
  if (current && [...sections.values()].some(({ isPast }) => isPast)) sectionOf({ session: current });
  return [...sections.values()].sort((a, b) => b.fromNs - a.fromNs);
}
