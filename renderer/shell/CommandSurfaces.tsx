import { Command as Palette } from 'cmdk';
import { useEffect, useEffectEvent } from 'react';
import { desktop } from '../sdk/carrier.ts';
import { useStudio } from '../sdk/studio.ts';
import { useCommands } from './commands.ts';
import { isPressed, isRepeatable, isTyping, shortcutLabel } from '../sdk/shortcuts.ts';

const setOpen = (isPaletteOpen: boolean) => useStudio.setState({ isPaletteOpen });

/** Every typed word must begin a word of the command: Enter runs the first match, so a loose one is a hazard. */
function matchWords(_: string, search: string, texts: string[] = []): number {
  const wordsOf = (text: string) => text.toLowerCase().split(/[\s_.:]+/);
  const known = texts.flatMap(wordsOf);
  return Number(wordsOf(search).every((typed) => known.some((word) => word.startsWith(typed))));
}

/** Offers the commands as shortcuts, as the native menu and as the palette. */
export function CommandSurfaces() {
  const commands = useCommands();
  const isOpen = useStudio((studio) => studio.isPaletteOpen);
  const runById = useEffectEvent((id: string) => commands.find((command) => command.id === id)?.run());
  const publishMenu = useEffectEvent(() => desktop?.setMenu(commands.map(({ run, ...command }) => command)));
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    // A game's Control with its D is claimed for driving, and denies no request.
    if (event.defaultPrevented) return;
    const command = commands.find(({ shortcut }) => shortcut && isPressed(shortcut, event));
    if (!command?.shortcut) return;
    event.preventDefault();
    if (!event.repeat || isRepeatable(command.shortcut)) command.run();
  });
  const menuContent = JSON.stringify(commands);

  useEffect(() => desktop?.onMenuCommand((id) => runById(id)), []);
  // Replacing a native menu closes it, so that is done only when it would read differently.
  useEffect(() => publishMenu(), [menuContent]);
  useEffect(() => {
    // A browser's autofill sends a keydown that has no key.
    const listen = (event: Event) => event instanceof KeyboardEvent && onKeyDown(event);
    // Captured, so that no editor can swallow the shortcut that stops things.
    window.addEventListener('keydown', listen, true);
    return () => window.removeEventListener('keydown', listen, true);
  }, []);
  useEffect(() => {
    // A key that drives has been claimed by now.
    const ask = (event: KeyboardEvent) => {
      if (event.key === '?' && !isTyping(event) && !event.defaultPrevented) runById('shortcuts');
    };
    window.addEventListener('keydown', ask);
    return () => window.removeEventListener('keydown', ask);
  }, []);

  const choose = (run: () => void) => {
    setOpen(false);
    run();
  };
  return (
    <Palette.Dialog
      open={isOpen}
      onOpenChange={setOpen}
      label="Commands"
      filter={matchWords}
      overlayClassName="backdrop"
      contentClassName="floating palette"
    >
      <Palette.Input placeholder="Type a command…" />
      <Palette.List>
        <Palette.Empty className="menu-item muted">No such command</Palette.Empty>
        {commands
          .filter(({ id, isEnabled }) => isEnabled && id !== 'palette')
          .map(({ id, menu, title, shortcut, isChecked, keywords = '', run }) => (
            <Palette.Item
              key={id}
              className="menu-item"
              value={id}
              keywords={[title, keywords]}
              onSelect={() => choose(run)}
            >
              <span className="muted palette-menu">{menu}</span>
              <span className="clip">{title}</span>
              <kbd>
                {[isChecked && 'on', shortcut && shortcutLabel(shortcut)].filter(Boolean).join(' · ')}
              </kbd>
            </Palette.Item>
          ))}
      </Palette.List>
    </Palette.Dialog>
  );
}
