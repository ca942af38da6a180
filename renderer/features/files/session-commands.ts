import { create } from 'zustand';
import type { SourceId } from '#shared/api/engine.ts';
import type { FileSessions } from '#shared/data/file-sessions.ts';
import type { CommandList } from '../../sdk/commands.ts';
import { engine } from '../../sdk/engine.ts';
import { SHORTCUTS } from '../../sdk/shortcuts.ts';

/** The source whose list of sessions is open. */
export const useSessionList = create<{ openFor?: SourceId }>(() => ({}));

/** From all sessions, a step forward leads to the first and a step back to the last. */
export function neighbourOf({ count, shown }: FileSessions, direction: 1 | -1): number | undefined {
  const number = shown ? shown.number + direction : direction === 1 ? 1 : count;
  return number >= 1 && number <= count ? number : undefined;
}

export const sessionCommands: CommandList = ({ source }) => {
  const sessions = source?.file?.sessions;
  const step = (direction: 1 | -1) => {
    const number = sessions && neighbourOf(sessions, direction);
    return source && number !== undefined && (() => engine.showSession(source.id, number));
  };
  const keywords = 'agent run';
  return [
    {
      id: 'choose-session',
      title: 'Choose a session of this file…',
      shortcut: SHORTCUTS.chooseSession,
      keywords,
      run: sessions && (() => useSessionList.setState({ openFor: source.id })),
    },
    { id: 'next-session', title: 'Next session', shortcut: SHORTCUTS.nextSession, keywords, run: step(1) },
    {
      id: 'previous-session',
      title: 'Previous session',
      shortcut: SHORTCUTS.previousSession,
      keywords,
      run: step(-1),
    },
    {
      id: 'all-sessions',
      title: 'Show all sessions',
      keywords,
      run:
        source &&
        sessions?.shown &&
        !sessions.isOverlapping &&
        (() => engine.showSession(source.id, undefined)),
    },
  ];
};
