import type { MenuCommand } from '#shared/api/desktop.ts';
import type { EngineState, SourceInfo } from '#shared/api/engine.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import type { SessionFacts } from '#shared/model/moment.ts';
import type { Dock } from './panel.ts';
import type { WorkspaceName } from './source.ts';
import type { Overview } from './studio.ts';

export const MENU_NAMES = [
  'File',
  'World',
  'Act',
  'Control',
  'Debug',
  'Time',
  'View',
  'Panels',
  'Demo',
  'Help',
] as const;
export type MenuName = (typeof MENU_NAMES)[number];

export interface CommandContext {
  studio?: EngineState;
  source?: SourceInfo;
  dock?: Dock;
  manifest?: WorldManifest;
  session?: SessionFacts;
  workspace?: WorkspaceName | Overview;
  isLive: boolean;
  isLocked: boolean;
}

export interface CommandEntry extends Omit<MenuCommand, 'menu' | 'isEnabled'> {
  /** Other words that the palette finds it by. */
  keywords?: string;
  /** Without it the command is disabled. */
  run: (() => unknown) | undefined | false;
}

export type CommandList = (context: CommandContext) => CommandEntry[];

/** How many of a world's own names, such as its channels, get a command each. */
export const MAX_LISTED = 24;

/** Stands for the names past the first few, and is found by any of them. */
export const moreCommand = (
  id: string,
  title: string,
  names: string[],
  run: CommandEntry['run'],
): CommandEntry[] =>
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
