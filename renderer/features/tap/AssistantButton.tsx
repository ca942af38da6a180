import './tap.css';
import { Sparkles } from 'lucide-react';
import { type ReactElement } from 'react';
import type { McpServerEntry, TapInfo } from '#shared/api/tap.ts';
import { heldBy } from '#shared/api/control-route.ts';
import { engine } from '../../sdk/engine.ts';
import { attempt, useStudio } from '../../sdk/studio.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { CopyButton } from '../../sdk/views/CopyButton.tsx';
import { Note } from '../../ui/messages.tsx';
import { Popover } from '../../ui/overlays.tsx';

const TITLE = 'Connect an assistant';

/** Each flag shares a line with its value. */
const snippetOf = (entry: McpServerEntry) =>
  JSON.stringify({ mcpServers: { 'awp-studio': entry } }, null, 2).replace(
    /("--(?:world|token-file)?",)\n */g,
    '$1 ',
  );

/** The demo opens with both of its robots taken. */
function DemoRobot({ tap }: { tap: TapInfo }) {
  const demo = useStudio(({ engine: state }) =>
    state?.sources.find(({ control }) => control?.demo && control.address.url === tap.worldUrl),
  );
  const held = demo && heldBy(demo).join(', ');
  if (!held) return null;
  return (
    <Note>
      <div className="row">
        <span className="grow">You control {held}. Release it for the assistant to drive.</span>
        <Button onClick={() => attempt(engine.releaseControl(demo.id))}>Release {held}</Button>
      </div>
    </Note>
  );
}

function Snippet({ tap, entry }: { tap: TapInfo; entry: McpServerEntry }) {
  const snippet = snippetOf(entry);
  return (
    <div className="stack mcp-snippet">
      <div className="row">
        <h2 className="grow">{TITLE}</h2>
        <CopyButton look="primary" text={snippet} />
      </div>
      <p className="muted">
        Paste this into the settings of an MCP host on the studio’s machine. The assistant’s session then
        shows on this tap, where you can stop it or take over. It cannot approve its own actions.
      </p>
      <pre className="mono" role="region" aria-label="MCP host settings" tabIndex={0}>
        {snippet}
      </pre>
      {tap.isDemo ? (
        <DemoRobot tap={tap} />
      ) : (
        <p className="muted">
          It holds no token. If the world needs one, set <code>AWP_TOKEN</code> under <code>env</code>. A
          world that limits the age of an action’s basis refuses an assistant that thinks for longer, unless
          you add <code>--omit-stale-basis world</code>.
        </p>
      )}
    </div>
  );
}

/** Shows what to paste into an MCP host for an assistant to act through a tap. */
export function AssistantButton({ tap, isCompact }: { tap: TapInfo; isCompact?: boolean }) {
  if (!tap.isListening || !tap.mcp) return null;
  const trigger: ReactElement = isCompact ? (
    <IconButton icon={Sparkles} label={`${TITLE} (MCP)`} />
  ) : (
    <Button icon={Sparkles}>{TITLE}</Button>
  );
  return (
    <Popover trigger={trigger} label={TITLE}>
      <Snippet tap={tap} entry={tap.mcp} />
    </Popover>
  );
}
