import {
  FileClock,
  FlaskConical,
  Keyboard,
  Menu as MenuIcon,
  OctagonX,
  Plus,
  Search,
  Settings,
  Unplug,
} from 'lucide-react';
import { Fragment } from 'react';
import type { EngineState, SourceInfo } from '#shared/api/engine.ts';
import iconUrl from '../../assets/icon.svg';
import { desktop } from '../sdk/carrier.ts';
import { showDialog } from '../sdk/dialog.ts';
import { features, Slot } from '../sdk/registry.tsx';
import {
  cancelEverywhere,
  closeWorld,
  isBound,
  useRunningCounts,
  reachOf,
  useStopLook,
} from '../sdk/sessions.ts';
import { showStart } from '../sdk/start.ts';
import { showSource, useStudio } from '../sdk/studio.ts';
import { ACTION_LOOK } from '../ui/action-look.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Badge } from '../ui/messages.tsx';
import { Menu, MenuItem } from '../ui/overlays.tsx';
import { useCommands } from './commands.ts';
import { PHASE_LOOK } from '../ui/phase-look.ts';
import { shortcutLabel, SHORTCUTS } from '../sdk/shortcuts.ts';
import { TitleTab } from '../ui/TitleTab.tsx';
import { WorkspaceSwitch } from './WorkspaceSwitch.tsx';

export function TitleBar({ engine, source }: { engine: EngineState; source: SourceInfo | undefined }) {
  const isAtStart = useStudio(({ activeId }) => activeId === undefined);
  const status =
    source &&
    features()
      .map((feature) => feature.sourceStatus?.(source, engine))
      .find(Boolean);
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
        <Slot name="tabs" />
        {!isAtStart && (
          <IconButton icon={Plus} label="Connect to another world" onClick={() => showStart('connect')} />
        )}
      </nav>
      <WorkspaceSwitch source={source} />
      {status ?? <span className="grow" />}
      <Slot name="titleItems" />
      <CancelButton bound={engine.sources.filter(isBound)} current={source} />
      {!source && (
        <>
          <IconButton
            icon={Keyboard}
            label="Keyboard shortcuts (?)"
            onClick={() => showDialog({ kind: 'shortcuts' })}
          />
          <IconButton
            icon={Settings}
            label={`Settings (${shortcutLabel(SHORTCUTS.settings)})`}
            onClick={() => showDialog({ kind: 'settings' })}
          />
        </>
      )}
      <IconButton
        icon={Search}
        label={`Commands (${shortcutLabel(SHORTCUTS.palette)})`}
        onClick={() => useStudio.setState({ isPaletteOpen: true })}
      />
    </header>
  );
}

function WorldTab({ source, isCurrent }: { source: SourceInfo; isCurrent: boolean }) {
  const { id, control, file } = source;
  const { label, tone } = PHASE_LOOK[control?.status.phase ?? 'closed'];
  const running = useRunningCounts((counts) => counts[id] ?? 0);
  // What tells two tabs apart is the last thing to be cut off.
  const [, name = source.name, qualifier] = /^(.*)( · [^·]{1,32})$/.exec(source.name) ?? [];
  return (
    <TitleTab
      title={file?.path ?? `${control?.address.url ?? ''} · ${label}`}
      isCurrent={isCurrent}
      closeLabel={`Close ${source.name}`}
      onShow={() => showSource(id)}
      onClose={() => closeWorld(source)}
    >
      {file ? (
        <FileClock />
      ) : control?.status.phase === 'open' ? (
        <span className="dot" data-tone={tone} />
      ) : (
        <Unplug className="toned" data-tone={tone} />
      )}
      <span className="world-tab-name">
        <span className="clip">{name}</span>
        {qualifier && <span className="muted">{qualifier}</span>}
      </span>
      {control?.status.probe && (
        <Badge
          tone="warn"
          icon={FlaskConical}
          title="Probe mode is on: the studio is not a conformant agent here."
        >
          Probe
        </Badge>
      )}
      {running > 0 && !isCurrent && !file && <Badge {...ACTION_LOOK.executing}>{running} running</Badge>}
    </TitleTab>
  );
}

/** It reaches every world in which the studio is an agent, and names them unless that is just the one on screen. */
function CancelButton({ bound, current }: { bound: SourceInfo[]; current: SourceInfo | undefined }) {
  const look = useStopLook(bound);
  if (bound.length === 0) return null;
  const title = `Cancels what the studio started in ${bound.map(({ name }) => name).join(', ')}, and nothing else (${shortcutLabel(SHORTCUTS.cancelAll)})`;
  return (
    <Button look={look} className="cancel-all" icon={OctagonX} title={title} onClick={cancelEverywhere}>
      <span className="clip">Cancel my actions{reachOf(bound, current)}</span>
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
