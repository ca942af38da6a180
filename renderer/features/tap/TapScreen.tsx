import './tap.css';
import { ArrowLeftRight, Bot, Globe, LoaderCircle, Waypoints } from 'lucide-react';
import type { SourceInfo } from '#shared/api/engine.ts';
import { otlpLine, type TapInfo } from '#shared/api/tap.ts';
import { showSource } from '../../sdk/studio.ts';
import { agentsOn, stopTap } from '../../sdk/taps.ts';
import { Button } from '../../ui/Button.tsx';
import { CopyField } from '../../sdk/views/CopyField.tsx';
import { HoldNewAgents } from './HoldNewAgents.tsx';
import { Note, ProblemNote } from '../../ui/messages.tsx';
import { AssistantButton } from './AssistantButton.tsx';

const withoutScheme = (url: string) => url.replace(/^\w+:\/\//, '');

/** A tap on which no agent has opened a session yet. */
export function TapScreen({ tap, sources }: { tap: TapInfo; sources: SourceInfo[] }) {
  const sessionless = agentsOn(tap.id, sources);
  return (
    <main className="fill scroll tap-screen">
      <div className="card stack">
        <div>
          <h1>{tap.isListening ? 'Give your agent this address' : 'The tap has stopped'}</h1>
          <p className="muted">
            The agent needs no other change. It presents its own token, which the tap passes on and does not
            keep.
          </p>
        </div>
        {tap.isListening && <CopyField label="The tap’s address" text={tap.url} />}
        {tap.isListening && tap.otlpUrl && (
          <div className="stack tap-telemetry">
            <p className="muted">If it has OpenTelemetry, start it with this to see its reasoning too.</p>
            <CopyField label="For the agent’s environment" text={otlpLine(tap.otlpUrl)} />
          </div>
        )}
        {tap.otlpProblem && <ProblemNote problem={tap.otlpProblem} />}
        {tap.isListening && tap.mcp && (
          <div className="row">
            <span className="grow muted">No agent? An assistant can drive, over MCP.</span>
            <AssistantButton tap={tap} />
          </div>
        )}
        <div className="tap-route">
          <div>
            <Bot />
            <strong>Your agent</strong>
            <code className="muted clip">on this machine</code>
          </div>
          <ArrowLeftRight />
          <div>
            <Waypoints />
            <strong>The tap</strong>
            <code className="muted clip">{withoutScheme(tap.url)}</code>
          </div>
          <ArrowLeftRight />
          <div title={tap.worldUrl}>
            <Globe />
            <strong>The world</strong>
            <code className="muted clip">{withoutScheme(tap.worldUrl)}</code>
          </div>
        </div>
        {tap.isListening && <HoldNewAgents tap={tap} />}
        {tap.isListening && tap.holdsNewAgents && (
          <Note tone="warn">
            A streaming world runs on while an action is held, and may then refuse it as stale.
          </Note>
        )}
        {sessionless.map(({ id, name }) => (
          <Note key={id} tone="warn">
            <div className="row">
              <span className="grow clip">{name} dialled, and opened no session.</span>
              <Button onClick={() => showSource(id)}>See why</Button>
            </div>
          </Note>
        ))}
        {tap.isListening && (
          <div className="row">
            <LoaderCircle className="spin muted" />
            <span className="grow muted" role="status">
              Waiting for an agent. The world is dialled when one connects.
            </span>
            <Button onClick={() => stopTap(tap)}>Stop the tap</Button>
          </div>
        )}
      </div>
    </main>
  );
}
