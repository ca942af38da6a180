// The one list behind the menu, the palette and the shortcuts: the shell's own commands and every feature's.
import { use, useMemo } from 'react';
import { useShallow } from 'zustand/shallow';
import type { MenuCommand } from '#shared/api/desktop.ts';
import type { SourceInfo } from '#shared/api/engine.ts';
import { isForeign } from '#shared/data/file-status.ts';
import { showDialog } from '../sdk/dialog.ts';
import { engine } from '../sdk/engine.ts';
import type { Dock } from '../sdk/panel.ts';
import { cancelEverywhere, chooseAgain, closeWorld, disconnect, isBound } from '../sdk/sessions.ts';
import { motionLock, SourceContext, useSources, viewIdOf, workspaceOf } from '../sdk/source.ts';
import { showStart } from '../sdk/start.ts';
import { attempt, showSource, useStudio } from '../sdk/studio.ts';
import { chooseFiles, saveFile } from '../ui/files.ts';
import { features, panelKinds } from '../sdk/registry.tsx';
import { MENU_NAMES, type CommandContext, type CommandEntry, type MenuName } from '../sdk/commands.ts';
import { useCompanions } from '../sdk/shared-timeline.ts';
import { companionPanels } from './companions/companion-panels.ts';
import { MAX_LAYOUT_BYTES } from './dock/layout.ts';
import { hasWorkspace, showWorkspace, WORKSPACE_CHOICES } from './dock/workspaces.ts';
import { timeCommands } from './timeline/time-commands.ts';
import { SHORTCUTS } from '../sdk/shortcuts.ts';

type Command = CommandEntry & MenuCommand & { run: () => void };

/** The title bar shows the taps after the rest. */
const inTabOrder = (sources: SourceInfo[]) => sources.toSorted((a, b) => Number(!!a.tap) - Number(!!b.tap));

/** `added` is what the features have for the menu. */
const MENUS: Partial<Record<MenuName, (context: CommandContext, added: CommandEntry[]) => CommandEntry[]>> = {
  File: (_, added) => [
    ...added,
    {
      id: 'settings',
      title: 'Settings…',
      shortcut: SHORTCUTS.settings,
      keywords: 'preferences operator name sound disk budget',
      run: () => showDialog({ kind: 'settings' }),
    },
  ],
  World: ({ studio, source }, added) => [
    {
      id: 'connect',
      title: 'Connect to a world…',
      shortcut: 'CmdOrCtrl+O',
      run: () => showStart('connect'),
    },
    ...inTabOrder(studio?.sources ?? []).map((each, index) => ({
      id: `show-${each.id}`,
      title: `Show ${each.name}`,
      shortcut: index < 9 ? `Alt+${index + 1}` : undefined,
      isChecked: each.id === source?.id,
      run: () => showSource(each.id),
    })),
    {
      id: 'new-session',
      title: 'Change role or grants…',
      run: source?.control && (() => chooseAgain(source)),
    },
    {
      id: 'disconnect',
      title: 'Disconnect',
      run: source?.control?.status.phase === 'open' && (() => disconnect(source)),
    },
    {
      id: 'close',
      title: source?.file ? 'Close this file' : source?.tap ? 'Close this agent' : 'Close this world',
      run: source && (() => closeWorld(source)),
    },
    ...added,
  ],
  Act: ({ studio }, added) => [
    {
      id: 'cancel-all',
      title: 'Cancel my actions',
      shortcut: SHORTCUTS.cancelAll,
      keywords: 'stop halt abort',
      run: studio?.sources.some(isBound) && cancelEverywhere,
    },
    ...added,
  ],
  Time: timeCommands,
  View: ({ studio, source, workspace }, added) => [
    {
      id: 'palette',
      title: 'Command palette',
      shortcut: SHORTCUTS.palette,
      run: () => useStudio.setState({ isPaletteOpen: true }),
    },

    ...WORKSPACE_CHOICES.map(({ value, label }, index) => ({
      id: `workspace-${value}`,
      title: `${label} workspace`,
      shortcut: `CmdOrCtrl+${index + 1}`,
      isChecked: value === workspace,
      run: hasWorkspace(source, value) && (() => showWorkspace(source?.id, value)),
    })),
    ...(['system', 'dark', 'light'] as const).map((theme) => ({
      id: `theme-${theme}`,
      title: `Theme: ${theme}`,
      isChecked: studio?.theme === theme,
      run: () => engine.setTheme(theme),
    })),
    ...added,
  ],
  Panels: ({ source, dock, manifest }, added) => [
    ...panelKinds().flatMap(([kind, { title, home, worksWithoutAwp }]) =>
      home === 'side' || (isForeign(source?.file) && !worksWithoutAwp)
        ? []
        : [{ id: `open-${kind}`, title: `Open ${title}`, run: dock && (() => dock.focus(kind)) }],
    ),
    ...added,
    {
      id: 'maximize',
      title: 'Maximize or restore the panel',
      shortcut: 'CmdOrCtrl+Shift+M',
      run: dock && (() => dock.toggleMaximized()),
    },
    { id: 'reset-layout', title: 'Reset the layout', run: dock && (() => dock.reset()) },
    {
      id: 'export-layout',
      title: 'Export the layout…',
      run:
        dock &&
        (() => saveFile(`${manifest?.world.name ?? 'world'}.layout.json`, new Blob([dock.exportLayout()]))),
    },
    { id: 'import-layout', title: 'Import a layout…', run: dock && (() => importLayout(dock)) },
  ],
  Help: (_, added) => [
    {
      id: 'shortcuts',
      title: 'Keyboard shortcuts',
      shortcut: SHORTCUTS.shortcuts,
      keywords: 'help keys',
      run: () => showDialog({ kind: 'shortcuts' }),
    },
    ...added,
  ],
};

async function importLayout(dock: Dock): Promise<void> {
  const [file] = await chooseFiles({ accept: '.json' });
  // One byte past the limit is enough for the reader to refuse it.
  if (file) dock.importLayout(await file.slice(0, MAX_LAYOUT_BYTES + 1).text());
}

function useCompanionCommands(source: SourceInfo | undefined): CommandEntry[] {
  const [companions, ownId = ''] = [useCompanions(source), source?.id];
  const manifests = useSources(
    useShallow((sources) => companions.map(({ id }) => sources[viewIdOf(id, ownId)]?.world?.manifest)),
  );
  return useMemo(
    () =>
      companions.flatMap((companion, at) =>
        companionPanels(ownId, companion, manifests[at]).map((entry) => ({
          ...entry,
          submenu: companion.name,
          title: `${entry.title} of ${companion.name}`,
          keywords: `open beside ${entry.keywords ?? ''}`,
        })),
      ),
    [ownId, companions, manifests],
  );
}

export function useCommands(): Command[] {
  const studio = useStudio((state) => state.engine);
  const overview = useStudio((state) => state.overview);
  const source = use(SourceContext);
  const view = useSources(
    useShallow((sources) => {
      const state = sources[source?.id ?? ''];
      return {
        dock: state?.dock,
        manifest: state?.world?.manifest,
        session: state?.moment?.session,
        workspace: overview ?? (source && workspaceOf(source, state)),
        isLive: (state?.cursor ?? 'live') === 'live',
        isLocked: !source || !state || motionLock(source, state) !== undefined,
      };
    }),
  );
  const ofCompanions = useCompanionCommands(source);
  return useMemo(() => {
    const context = { studio, source, ...view };
    return MENU_NAMES.flatMap((menu) => {
      const added = features().flatMap(({ commands }) => commands?.[menu]?.(context) ?? []);
      if (menu === 'Panels' && view.dock) added.push(...ofCompanions);
      return (MENUS[menu]?.(context, added) ?? added).map(({ run, ...entry }) => ({
        ...entry,
        menu,
        isEnabled: Boolean(run),
        run: () => attempt(Promise.resolve().then(run || undefined)),
      }));
    });
  }, [studio, source, view, ofCompanions]);
}
