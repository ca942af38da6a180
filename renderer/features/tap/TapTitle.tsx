// A tap in the title bar: one tab however many agents it has, and the facts of the one on screen.
import { Eye, Hand, Waypoints } from 'lucide-react';
import type { SourceInfo } from '#shared/api/engine.ts';
import { agentWithEmbodiments, type TapInfo, type TappedAgentStatus } from '#shared/api/tap.ts';
import { useSession } from '../../sdk/source.ts';
import { shownFor, showSource, useStudio } from '../../sdk/studio.ts';
import { agentsOn, closeTap, intervene, type TappedSourceInfo } from '../../sdk/taps.ts';
import { Button } from '../../ui/Button.tsx';
import { Select } from '../../ui/inputs.tsx';
import { Badge, type Tone } from '../../ui/messages.tsx';
import { TitleTab } from '../../ui/TitleTab.tsx';
import { AssistantButton } from './AssistantButton.tsx';

export function TapTab({ tap, sources }: { tap: TapInfo; sources: SourceInfo[] }) {
  const activeId = useStudio((studio) => studio.activeId);
  const agents = agentsOn(tap.id, sources);
  const current = agents.find(({ id }) => id === activeId);
  const isCurrent = current !== undefined || activeId === tap.id;
  const shownId = useStudio(({ engine }) => shownFor(engine, tap.id));
  const named = current ?? agents.find(({ id }) => id === shownId);
  return (
    <TitleTab
      isCurrent={isCurrent}
      title={`A tap at ${tap.url}, to ${tap.worldUrl}${tap.isListening ? '' : ' · stopped'}`}
      tools={<AssistantButton tap={tap} isCompact />}
      closeLabel={`Close the tap at ${tap.url}`}
      onShow={() => isCurrent || showSource(tap.id)}
      onClose={() => closeTap(tap.id)}
    >
      <Waypoints className="toned" data-tone={tap.isListening ? 'good' : 'muted'} />
      <span className="clip">{named ? `Tap: ${named.name}` : 'Tap'}</span>
      {agents.length > 1 && <Badge>+{agents.length - 1}</Badge>}
    </TitleTab>
  );
}

function presence({ isConnected, session }: TappedAgentStatus): { label: string; tone: Tone } {
  if (session?.state === 'suspended') return { label: 'Suspended', tone: 'warn' };
  if (session?.state === 'open') return { label: 'Relaying', tone: 'good' };
  return { label: isConnected ? 'No session' : 'Disconnected', tone: 'muted' };
}

export function TappedStatus({ source, sources }: { source: TappedSourceInfo; sources: SourceInfo[] }) {
  const { id, name, tap } = source;
  const mode = useSession()?.mode;
  const { session, isStopped, withheldStreams } = tap.agent;
  const { label, tone } = presence(tap.agent);
  const agents = agentsOn(tap.id, sources);
  const held = session?.state === 'ended' ? undefined : session?.embodiments;
  return (
    <>
      {agents.length > 1 && (
        <Select
          className="tap-agents"
          label="Agent on this tap"
          value={id}
          options={agents.map((each) => ({ value: each.id, label: agentWithEmbodiments(each.tap.agent) }))}
          onChange={showSource}
        />
      )}
      <span className="row grow" data-testid="session-status">
        <span className="toned" data-tone={tone} role="status">
          {label}
        </span>
        <span className="muted clip">
          {[session && `${name}’s session`, mode].filter(Boolean).join(' · ')}
        </span>
      </span>
      {withheldStreams && held && (
        <Badge
          tone="warn"
          title={`It would bypass the tap, so the agent was not told of it. ${withheldStreams.join(' ')}`}
        >
          Stream withheld
        </Badge>
      )}
      {held?.length === 0 && <Badge icon={Eye}>{name} is observing</Badge>}
      {held && held.length > 0 && (
        <Button
          look="stop"
          icon={Hand}
          title={`Cancels the actions of ${name} and refuses new ones. It reaches no other session.`}
          onClick={() => intervene(id, { kind: 'stop' })}
        >
          {isStopped ? 'Stop again' : 'Stop this agent'}
        </Button>
      )}
    </>
  );
}
