// What a feature can add to the window. Each has one `Feature`, listed in features/registry.ts.
import type { ComponentType, ReactNode } from 'react';
import type { EngineState, SourceInfo } from '#shared/api/engine.ts';
import type { TapInfo } from '#shared/api/tap.ts';
import type { CommandList, MenuName } from './commands.ts';
import type { DialogProps } from './dialog.ts';
import type { PanelKind } from './panel.ts';
import type { Overview } from './studio.ts';

/** What the user has chosen to look at. With none of these it is the start screen. */
export interface Route {
  engine: EngineState;
  source?: SourceInfo;
  tap?: TapInfo;
  overview?: Overview;
}

/** The places that show a view from each feature that has one for them, in the order of the registry. */
export type SlotName =
  | 'tabs'
  | 'titleItems'
  | 'banners'
  | 'sourceBanners'
  | 'timelineTools'
  | 'rangeTools'
  | 'startCards'
  | 'settings'
  | 'shortcutSections'
  | 'overlays'
  | 'toasts';

export type Dialogs = {
  [Kind in keyof DialogProps]?: { View: ComponentType<DialogProps[Kind]>; needsSource?: boolean };
};

export interface Feature extends Partial<Record<SlotName, ComponentType<{ engine: EngineState }>>> {
  /** By the name that saved layouts know each by. */
  panels?: Record<string, PanelKind>;
  commands?: Partial<Record<MenuName, CommandList>>;
  dialogs?: Dialogs;
  /** What fills the window, if the route is this feature's. `workbench` is a source's dock and timeline. */
  screen?: (route: Route, workbench: ReactNode) => ReactNode;
  /** What the title bar says of a source, if the source is of this feature's kind. */
  sourceStatus?: (source: SourceInfo, engine: EngineState) => ReactNode;
}
