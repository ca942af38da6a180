import type { Channel } from '#shared/awp/schemas/manifest.ts';
import type { ReactNode } from 'react';
import type { ApproverInfo } from '#shared/api/approver.ts';
import type { SourceInfo } from '#shared/api/engine.ts';
import { roleOf } from '#shared/codecs/registry.ts';
import { usePictureChannels } from '../../sdk/frames.ts';
import { useMomentSync } from '../../sdk/moment.ts';
import { isOnline } from '../../sdk/sessions.ts';
import { SourceContext, useManifest, useSession } from '../../sdk/source.ts';
import { useStudio } from '../../sdk/studio.ts';

export function useSourcesOf(approver: ApproverInfo | undefined): SourceInfo[] {
  const sources = useStudio((studio) => studio.engine?.sources);
  return sources?.filter(({ id }) => approver?.sources.includes(id)) ?? [];
}

/** The requester's own frames if it is tapped, else those of the studio's own session, else any agent's. */
export const bestView = (sources: SourceInfo[], session?: string): SourceInfo | undefined =>
  sources.find(({ tap }) => session !== undefined && tap?.agent.session?.id === session) ??
  sources.find((source) => source.control && isOnline(source)) ??
  sources.find(isOnline) ??
  sources.at(-1);

function Synced({ children }: { children: ReactNode }) {
  useMomentSync();
  return children;
}

/** Lets viewers show a source that is not the one in front. */
export function InSource({ source, children }: { source: SourceInfo; children: ReactNode }) {
  return (
    <SourceContext value={source}>
      <Synced key={source.id}>{children}</Synced>
    </SourceContext>
  );
}

/** A picture channel that the session receives: one of the embodiment's own if possible, and colour before depth. */
export function useCamera(embodiment?: string): string | undefined {
  const manifest = useManifest();
  const grants = useSession()?.channels;
  const own = manifest?.embodiments.find(({ id }) => id === embodiment)?.channels;
  const rank = (channel: Channel) =>
    (own?.includes(channel.id) ? 0 : 2) + (roleOf(channel) === 'color' ? 0 : 1);
  return usePictureChannels()
    .filter((each) => grants?.some(({ channel }) => channel === each.id))
    .sort((a, b) => rank(a) - rank(b))[0]?.id;
}
