// The one registry behind the menu, the palette and the shortcuts.
import { use, useMemo } from 'react';
import { useShallow } from 'zustand/shallow';
import type { MenuCommand } from '#shared/api/desktop.ts';
import type { SourceInfo } from '#shared/api/engine.ts';
import { showDialog } from '../state/dialog.ts';
import { composeAction } from '../state/draft.ts';
import { engine } from '../state/engine.ts';
import type { Dock } from '../state/panel.ts';
import { cancelEverywhere, chooseAgain, closeWorld, disconnect, isBound } from '../state/sessions.ts';
import { motionLock, SourceContext, useSources, workspaceOf } from '../state/source.ts';
import { showStart } from '../state/start.ts';
import { attempt, showSource, useStudio } from '../state/studio.ts';
import { chooseFiles, saveFile } from '../ui/files.ts';
import type { CommandFacts, CommandList } from './command-list.ts';
import { controlCommands } from './control/control-commands.ts';
import { diagnosticsCommands } from './diagnostics-commands.ts';
import { MAX_LAYOUT_BYTES } from './dock/layout.ts';
import { PANELS } from './dock/panel-registry.ts';
import { showWorkspace, WORKSPACE_CHOICES } from './dock/workspaces.ts';
import { fileCommands, timeCommands } from './replay-commands.ts';
import { SHORTCUTS } from './shortcuts.ts';
import { tapCommands } from './tap/tap-commands.ts';

type Command = CommandFacts & MenuCommand & { run: () => void };

const MAX_LISTED = 24;

/** Stands for the names past the first few, and is found by any of them. */
const moreCommand = (id: string, title: string, names: string[], run: (() => void) | undefined) =>
  names.length > MAX_LISTED
    ? [
        {
          id,
          title: `${names.length - MAX_LISTED} more ${title}`,
          keywords: names.slice(MAX_LISTED).join(' '),
          run,
        },
      ]
    : [];

/** The title bar shows the taps after the rest. */
const inTabOrder = (sources: SourceInfo[]) => sources.toSorted((a, b) => Number(!!a.tap) - Number(!!b.tap));

const MENUS: Record<string, CommandList> = {
  File: fileCommands,
  World: ({ studio, source }) => [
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
      run: source?.address && (() => chooseAgain(source)),
    },
    {
      id: 'disconnect',
      title: 'Disconnect',
      run: source?.status.phase === 'open' && (() => disconnect(source)),
    },
    {
      id: 'close',
      title: source?.file ? 'Close this file' : source?.tap ? 'Close this agent' : 'Close this world',
      run: source && (() => closeWorld(source)),
    },
  ],
  Act: ({ studio, source, dock, session, isLocked }) => [
    {
      id: 'cancel-all',
      title: 'Cancel my actions',
      shortcut: SHORTCUTS.cancelAll,
      keywords: 'stop halt abort',
      run: studio?.sources.some(isBound) && cancelEverywhere,
    },
    {
      id: 'step',
      title: 'Step one tick',
      shortcut: SHORTCUTS.step,
      run:
        source?.choices?.mode === 'lockstep' &&
        !isLocked &&
        !source.status.ticking &&
        (() => engine.advance(source.id, { count: 1 })),
    },
    {
      id: 'stop-ticking',
      title: 'Stop ticking',
      run: source?.status.ticking && (() => engine.stopTicking(source.id)),
    },
    ...(session?.actionTypes ?? []).slice(0, MAX_LISTED).map((type) => ({
      id: `compose-${type}`,
      title: `Write ${type}…`,
      keywords: 'action send',
      run: source?.address && dock && (() => composeAction(source.id, type)),
    })),
    ...moreCommand(
      'more-actions',
      'action types, in the Explorer',
      session?.actionTypes ?? [],
      dock && (() => dock.focus('explorer')),
    ),
  ],
  Control: controlCommands,
  Debug: tapCommands,
  Time: timeCommands,
  View: ({ studio, source, workspace }) => [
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
      run: (source ?? value === 'approve') && (() => showWorkspace(source?.id, value)),
    })),
    ...(['system', 'dark', 'light'] as const).map((theme) => ({
      id: `theme-${theme}`,
      title: `Theme: ${theme}`,
      isChecked: studio?.theme === theme,
      run: () => engine.setTheme(theme),
    })),
  ],
  Panels: ({ dock, manifest }) => [
    ...Object.entries(PANELS).flatMap(([kind, { title, home }]) =>
      home === 'side'
        ? []
        : [{ id: `open-${kind}`, title: `Open ${title}`, run: dock && (() => dock.focus(kind)) }],
    ),
    ...(manifest?.observation_channels ?? []).slice(0, MAX_LISTED).map((channel) => ({
      id: `channel-${channel.id}`,
      title: `Open channel ${channel.id}`,
      run: dock && (() => dock.focus(dock.viewersOf(channel)[0]?.kind ?? '', { channel: channel.id })),
    })),
    ...moreCommand(
      'more-channels',
      'channels, in the Explorer',
      manifest?.observation_channels.map(({ id }) => id) ?? [],
      dock && (() => dock.focus('explorer')),
    ),
    { id: 'new-plot', title: 'New plot', run: dock && (() => dock.addPlot()) },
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
  Demo: ({ source }) => {
    const toggle = (control: 'isEStopEngaged' | 'isAgentRunning') => ({
      isChecked: source?.demo?.[control] ?? false,
      run: source?.demo && (() => engine.controlDemo(source.id, { [control]: !source.demo?.[control] })),
    });
    return [
      { id: 'demo', title: 'Open the demo world', run: () => engine.openDemo('streaming') },
      {
        id: 'demo-lockstep',
        title: 'Open the demo world in lockstep (its agent waits for your ticks)',
        run: () => engine.openDemo('lockstep'),
      },
      { id: 'demo-agent', title: 'Demo agent', ...toggle('isAgentRunning') },
      {
        id: 'demo-e-stop',
        title: `${source?.demo?.isEStopEngaged ? 'Release' : 'Engage'} Depot’s e-stop`,
        run: toggle('isEStopEngaged').run,
      },
    ];
  },
  Help: (context) => [
    {
      id: 'shortcuts',
      title: 'Keyboard shortcuts',
      shortcut: SHORTCUTS.shortcuts,
      keywords: 'help keys',
      run: () => showDialog({ kind: 'shortcuts' }),
    },
    ...diagnosticsCommands(context),
  ],
};

async function importLayout(dock: Dock): Promise<void> {
  const [file] = await chooseFiles({ accept: '.json' });
  // One byte past the limit is enough for the reader to refuse it.
  if (file) dock.importLayout(await file.slice(0, MAX_LAYOUT_BYTES + 1).text());
}

export function useCommands(): Command[] {
  const studio = useStudio((state) => state.engine);
  const isApproving = useStudio((state) => state.isApproving);
  const source = use(SourceContext);
  const view = useSources(
    useShallow((sources) => {
      const state = sources[source?.id ?? ''];
      return {
        dock: state?.dock,
        manifest: state?.world?.manifest,
        session: state?.moment?.session,
        workspace: isApproving ? ('approve' as const) : source && workspaceOf(source, state),
        isLive: (state?.cursor ?? 'live') === 'live',
        isLocked: !source || !state || motionLock(source, state) !== undefined,
      };
    }),
  );
  return useMemo(
    () =>
      Object.entries(MENUS).flatMap(([menu, list]) =>
        list({ studio, source, ...view }).map(({ run, ...entry }) => ({
          ...entry,
          menu,
          isEnabled: Boolean(run),
          run: () => attempt(Promise.resolve().then(run || undefined)),
        })),
      ),
    [studio, source, view],
  );
}
