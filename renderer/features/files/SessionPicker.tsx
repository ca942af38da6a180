import './sessions.css';
import { ChevronDown, ChevronLeft, ChevronRight } from 'lucide-react';
import { Popover } from 'radix-ui';
import { useEffect } from 'react';
import { formatCount } from '#shared/base/format.ts';
import { inFigures } from '#shared/base/limits.ts';
import type { FileSessions } from '#shared/data/file-sessions.ts';
import { engine } from '../../sdk/engine.ts';
import { shortcutLabel, SHORTCUTS } from '../../sdk/shortcuts.ts';
import { useSourceInfo } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { IconButton } from '../../ui/Button.tsx';
import { neighbourOf, useSessionList } from './session-commands.ts';
import { agentOf, SessionList } from './SessionList.tsx';

const STEPS = {
  [-1]: { icon: ChevronLeft, label: `Previous session (${shortcutLabel(SHORTCUTS.previousSession)})` },
  1: { icon: ChevronRight, label: `Next session (${shortcutLabel(SHORTCUTS.nextSession)})` },
};

/** Stands where a tap has its agents, and chooses among the sessions of a file. */
export function SessionPicker({ sessions }: { sessions: FileSessions }) {
  const { id } = useSourceInfo();
  const { count, shown } = sessions;
  const isOpen = useSessionList(({ openFor }) => openFor === id);
  const setOpen = (opens: boolean) => useSessionList.setState({ openFor: opens ? id : undefined });
  useEffect(() => () => useSessionList.setState({ openFor: undefined }), [id]);
  const show = (number: number | undefined) => {
    setOpen(false);
    attempt(engine.showSession(id, number));
  };
  const stepper = (direction: 1 | -1) => {
    const number = neighbourOf(sessions, direction);
    return (
      <IconButton
        {...STEPS[direction]}
        data-repeats
        disabled={number === undefined}
        onClick={() => show(number)}
      />
    );
  };
  return (
    <span className="session-picker" role="group" aria-label="Sessions of this file">
      <Popover.Root open={isOpen} onOpenChange={setOpen}>
        <Popover.Trigger
          className="input"
          title={`${shown ? `Session ${shown.id}. ` : ''}Choose a session (${shortcutLabel(SHORTCUTS.chooseSession)})`}
        >
          <span className="clip grow">{shown ? agentOf(shown) : `All ${formatCount(count, 'session')}`}</span>
          {shown && (
            <span className="muted">
              {inFigures(shown.number)} of {inFigures(count)}
            </span>
          )}
          <ChevronDown />
        </Popover.Trigger>
        <Popover.Portal>
          <Popover.Content
            className="floating session-list"
            aria-label="Choose a session"
            align="start"
            sideOffset={4}
            collisionPadding={8}
          >
            <SessionList sessions={sessions} onChoose={show} />
          </Popover.Content>
        </Popover.Portal>
      </Popover.Root>
      {stepper(-1)}
      {stepper(1)}
    </span>
  );
}
