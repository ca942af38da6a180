// What a feature can add to the window. Each has one `Feature`, listed in features/registry.ts.
import type { ComponentType, ReactNode } from 'react';
import type { EngineState, SourceInfo } from '#shared/api/engine.ts';
import type { TapInfo } from '#shared/api/tap.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { Lanes, Place } from '#shared/model/timeline.ts';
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

/** What the lanes of the timeline show. */
export interface Axis {
  view: TimeRange;
  /** Where what is still open ends for now. */
  endNs: number;
  go: (place: Pick<Place, 'timeNs' | 'action'>) => void;
}

export interface LaneProps {
  axis: Axis;
  /** What the timeline has in view. */
  lanes?: Lanes;
  /** How many marks can be told apart across the view. */
  columns: number;
}

export type Dialogs = {
  [Kind in keyof DialogProps]?: { View: ComponentType<DialogProps[Kind]>; needsSource?: boolean };
};

export interface Feature extends Partial<Record<SlotName, ComponentType<{ engine: EngineState }>>> {
  /** By the name that saved layouts know each by. */
  panels?: Record<string, PanelKind>;
  commands?: Partial<Record<MenuName, CommandList>>;
  dialogs?: Dialogs;
  /** Its own lanes of the timeline. */
  lanes?: ComponentType<LaneProps>;
  /** What fills the window, if the route is this feature's. `workbench` is a source's dock and timeline. */
  screen?: (route: Route, workbench: ReactNode) => ReactNode;
  /** What the title bar says of a source, if the source is of this feature's kind. */
  sourceStatus?: (source: SourceInfo, engine: EngineState) => ReactNode;
}
