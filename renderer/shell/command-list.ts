import type { MenuCommand } from '#shared/api/desktop.ts';
import type { EngineState, SourceInfo } from '#shared/api/engine.ts';
import type { SessionFacts } from '#shared/api/queries.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import type { Dock } from '../state/panel.ts';
import type { WorkspaceName } from '../state/source.ts';

interface Context {
  studio?: EngineState;
  source?: SourceInfo;
  dock?: Dock;
  manifest?: WorldManifest;
  session?: SessionFacts;
  workspace?: WorkspaceName | 'approve';
  isLive: boolean;
  isLocked: boolean;
}

export interface CommandFacts extends Omit<MenuCommand, 'menu' | 'isEnabled'> {
  /** Other words that the palette finds it by. */
  keywords?: string;
}

/** One menu's commands. One without `run` is disabled. */
export type CommandList = (
  context: Context,
) => (CommandFacts & { run: (() => unknown) | undefined | false })[];
