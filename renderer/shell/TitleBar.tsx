import { Eye, FileClock, FlaskConical, Menu as MenuIcon, OctagonX, Plus, Search, X } from 'lucide-react';
import { Fragment } from 'react';
import type { EngineState, SourceInfo } from '#shared/api/engine.ts';
import type { FileStatus } from '#shared/api/recordings.ts';
import { formatDuration } from '#shared/format.ts';
import { describeClass, describeFileChain } from '#shared/model/integrity-words.ts';
import iconUrl from '../../assets/icon.svg';
import { desktop } from '../state/carrier.ts';
import { cancelEverywhere, closeWorld, isBound, useRunningCounts } from '../state/sessions.ts';
import { useSession, useSource } from '../state/source.ts';
import { showSource, useStudio } from '../state/studio.ts';
import { isTapped } from '../state/taps.ts';
import { ACTION_LOOK } from '../ui/action-look.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Badge } from '../ui/messages.tsx';
import { Menu, MenuItem } from '../ui/overlays.tsx';
import { ApprovalsButton } from './approve/ApprovalsButton.tsx';
import { useCommands } from './commands.ts';
import { ControlStatus } from './control/ControlStatus.tsx';
import { PHASE_LOOK } from './phase-look.ts';
import { shortcutLabel, SHORTCUTS } from './shortcuts.ts';
import { TappedStatus, TapTab } from './tap/TapTitle.tsx';
import { WorkspaceSwitch } from './WorkspaceSwitch.tsx';

export function TitleBar({ engine, source }: { engine: EngineState; source: SourceInfo | undefined }) {
  const isAtStart = useStudio(({ activeId }) => activeId === undefined);
  return (
    <header className="title-bar">
      <img src={iconUrl} alt="AWP Studio" width={18} height={18} />
      {!desktop && (
        <Menu trigger={<IconButton icon={MenuIcon} label="Menu" />}>
          <PageMenu />
        </Menu>
      )}
      <nav className="world-tabs" aria-label="Open worlds">
        {engine.sources
          .filter(({ tap }) => !tap)
          .map((each) => (
            <WorldTab key={each.id} source={each} isCurrent={each.id === source?.id} />
          ))}
        {engine.taps.map((tap) => (
          <TapTab key={tap.id} tap={tap} sources={engine.sources} />
        ))}
        {!isAtStart && (
          <IconButton icon={Plus} label="Connect to another world" onClick={() => showSource(undefined)} />
        )}
      </nav>
      <WorkspaceSwitch source={source} />
      {source?.file ? (
        <FileFacts file={source.file} />
      ) : source && isTapped(source) ? (
        <TappedStatus source={source} sources={engine.sources} />
      ) : source ? (
        <SessionStatus source={source} />
      ) : (
        <span className="grow" />
      )}
      {source && <ControlStatus />}
      <ApprovalsButton duty={engine.duty} />
      <CancelButton bound={engine.sources.filter(isBound)} current={source} />
      <IconButton
        icon={Search}
        label={`Commands (${shortcutLabel(SHORTCUTS.palette)})`}
        onClick={() => useStudio.setState({ isPaletteOpen: true })}
      />
    </header>
  );
}

function WorldTab({ source, isCurrent }: { source: SourceInfo; isCurrent: boolean }) {
  const { id, address, status, file } = source;
  const { label, tone } = PHASE_LOOK[status.phase];
  const running = useRunningCounts((counts) => counts[id] ?? 0);
  return (
    <div className="world-tab" data-current={isCurrent}>
      <button
        type="button"
        className="row"
        aria-current={isCurrent}
        title={file?.path ?? `${address?.url ?? ''} · ${label}`}
        onClick={() => showSource(id)}
      >
        {file ? <FileClock /> : <span className="dot" data-tone={tone} />}
        <span className="clip">{source.name}</span>
        {status.probe && (
          <Badge
            tone="warn"
            icon={FlaskConical}
            title="Probe mode is on: the studio is not a conformant agent here."
          >
            Probe
          </Badge>
        )}
        {running > 0 && !isCurrent && !file && <Badge {...ACTION_LOOK.executing}>{running} running</Badge>}
      </button>
      <IconButton icon={X} label={`Close ${source.name}`} onClick={() => closeWorld(source)} />
    </div>
  );
}

function FileFacts({ file }: { file: FileStatus }) {
  const { format, phase } = file;
  const world = useSource((state) => state.world?.manifest.world.name);
  const mode = useSession()?.mode;
  const [kind, chain] = [describeClass(file), describeFileChain(file)];
  const isJudged =
    chain.status === 'broken' || (chain.status === 'intact' && (phase === 'read' || phase === 'following'));
  return (
    <>
      <span className="row grow" data-testid="session-status">
        {format && <span title={kind.limits}>{kind.title}</span>}
        <span className="muted clip">{[world, mode].filter(Boolean).join(' · ')}</span>
      </span>
      {isJudged && (
        <Badge tone={chain.status === 'intact' ? 'good' : 'fault'} title={chain.meaning}>
          {chain.title}
        </Badge>
      )}
    </>
  );
}

/** It reaches every world in which the studio is an agent, and names them unless that is just the one on screen. */
function CancelButton({ bound, current }: { bound: SourceInfo[]; current: SourceInfo | undefined }) {
  const [first] = bound;
  if (!first) return null;
  const where =
    bound.length > 1 ? ` in ${bound.length} worlds` : first.id === current?.id ? '' : ` in ${first.name}`;
  const title = `Cancels what the studio started in ${bound.map(({ name }) => name).join(', ')}, and nothing else (${shortcutLabel(SHORTCUTS.cancelAll)})`;
  return (
    <Button look="stop" className="cancel-all" icon={OctagonX} title={title} onClick={cancelEverywhere}>
      <span className="clip">Cancel my actions{where}</span>
    </Button>
  );
}

/** A browser has no native menu to put the commands in. */
function PageMenu() {
  const commands = useCommands();
  return commands.map(({ id, menu, title, isEnabled, isChecked, run }, index) => (
    <Fragment key={id}>
      {menu !== commands[index - 1]?.menu && <div className="heading menu-heading">{menu}</div>}
      <MenuItem disabled={!isEnabled} isChecked={isChecked} onSelect={run}>
        {title}
      </MenuItem>
    </Fragment>
  ));
}

function SessionStatus({ source }: { source: SourceInfo }) {
  const session = useSession();
  const rtt = useSource(({ moment }) => moment?.rttNs && formatDuration(moment.rttNs));
  const { phase } = source.status;
  const isAgent = isBound(source);
  const isOpen = phase === 'open' || phase === 'resuming';
  const facts =
    session && isOpen
      ? [isAgent ? 'Agent' : 'Observer', session.mode, session.state, phase === 'open' && rtt && `RTT ${rtt}`]
      : [];
  return (
    <>
      <span className="row grow" data-testid="session-status">
        <span className="toned" data-tone={PHASE_LOOK[phase].tone} role="status">
          {PHASE_LOOK[phase].label}
        </span>
        <span className="muted clip">{facts.filter(Boolean).join(' · ')}</span>
      </span>
      {session && isOpen && !isAgent && (
        <Badge icon={Eye} title="AWP lets an observer stop nothing.">
          Observing: this world cannot be stopped from here
        </Badge>
      )}
    </>
  );
}
