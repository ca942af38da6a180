import { Eye, Gamepad2, Menu as MenuIcon, OctagonX, Plus, Search, X } from 'lucide-react';
import { Fragment } from 'react';
import type { EngineState, SourceInfo } from '#shared/api/engine.ts';
import iconUrl from '../../assets/icon.svg';
import { desktop } from '../state/carrier.ts';
import { engine as engineApi } from '../state/engine.ts';
import { useSession, useSource } from '../state/source.ts';
import { attempt, showSource, useStudio } from '../state/studio.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { formatDuration } from '../ui/format.ts';
import { Badge } from '../ui/messages.tsx';
import { Menu, MenuItem } from '../ui/overlays.tsx';
import { canCancel, shortcutLabel, SHORTCUTS, useCommands } from './commands.ts';
import { PHASE_LOOK } from './phase-look.ts';

export function TitleBar({ engine, source }: { engine: EngineState; source: SourceInfo | undefined }) {
  return (
    <header className="title-bar">
      <img src={iconUrl} alt="AWP Studio" width={18} height={18} />
      {!desktop && (
        <Menu trigger={<IconButton icon={MenuIcon} label="Menu" />}>
          <PageMenu />
        </Menu>
      )}
      <nav className="world-tabs" aria-label="Open worlds">
        {engine.sources.map(({ id, worldName, address, status }) => {
          const name = worldName ?? address.url;
          return (
            <div key={id} className="world-tab" data-current={id === source?.id}>
              <button
                type="button"
                className="row"
                aria-current={id === source?.id}
                title={`${address.url} · ${PHASE_LOOK[status.phase].label}`}
                onClick={() => showSource(id)}
              >
                <span className="dot" data-tone={PHASE_LOOK[status.phase].tone} />
                <span className="clip">{name}</span>
              </button>
              <IconButton icon={X} label={`Close ${name}`} onClick={() => attempt(engineApi.remove(id))} />
            </div>
          );
        })}
        {source && (
          <IconButton icon={Plus} label="Connect to another world" onClick={() => showSource(undefined)} />
        )}
      </nav>
      {source ? <SessionStatus source={source} /> : <span className="grow" />}
      <IconButton
        icon={Search}
        label={`Commands (${shortcutLabel(SHORTCUTS.palette)})`}
        onClick={() => useStudio.setState({ isPaletteOpen: true })}
      />
    </header>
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
  const isBound = session !== undefined && session.embodiments.length > 0;
  const isOpen = phase === 'open' || phase === 'resuming';
  const facts =
    session && isOpen
      ? [isBound ? 'Agent' : 'Observer', session.mode, session.state, phase === 'open' && rtt && `RTT ${rtt}`]
      : [];
  return (
    <>
      <span className="row grow" data-testid="session-status">
        <span className="toned" data-tone={PHASE_LOOK[phase].tone} role="status">
          {PHASE_LOOK[phase].label}
        </span>
        <span className="muted clip">{facts.filter(Boolean).join(' · ')}</span>
      </span>
      {session &&
        isOpen &&
        (isBound ? (
          <Badge tone="accent" icon={Gamepad2}>
            You control {session.embodiments.join(', ')}
          </Badge>
        ) : (
          <Badge icon={Eye} title="AWP does not tell an observer who has control, and lets it stop nothing.">
            Observing: nothing can be stopped from here
          </Badge>
        ))}
      {canCancel(source) && (
        <Button
          look="stop"
          icon={OctagonX}
          title={`Cancels what this session started, and nothing else (${shortcutLabel(SHORTCUTS.cancelAll)})`}
          onClick={() => attempt(engineApi.cancelAll(source.id))}
        >
          Cancel my actions
        </Button>
      )}
    </>
  );
}
