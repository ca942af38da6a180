// What a panel and the dock know of each other.
import type { LucideIcon } from 'lucide-react';
import { createContext, type ComponentType } from 'react';
import type { SourceId } from '#shared/api/engine.ts';
import type { Cursor, PlotLine } from '#shared/api/queries.ts';
import type { Preset, WorldPreferences } from '#shared/api/settings.ts';
import type { Channel, WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { LIMITS } from '#shared/base/limits.ts';
import type { SessionFacts } from '#shared/model/moment.ts';
import type { ActionRef } from '#shared/model/timeline.ts';

/** A panel's own settings. They are saved with the layout, so they must stay readable by later releases. */
export interface PanelParams {
  channel?: string;
  signals?: PlotLine[];
  [setting: string]: unknown;
}

export interface PanelProps {
  params: PanelParams;
  /** Merges into `params`. */
  setParams: (change: PanelParams) => void;
}

/** The source that a panel shows, where that is not the workspace's own. The name outlasts the source. */
export interface PanelSource {
  id: SourceId;
  name: string;
}

/** What is known of a source before any panel has asked for its data. */
export interface SourceSummary {
  manifest?: WorldManifest;
  session?: SessionFacts;
  /** Those that the session was granted. */
  channels: Channel[];
  preferences?: WorldPreferences;
  selectedAction?: ActionRef;
}

export interface PanelKind {
  title: string;
  icon: LucideIcon;
  load: () => Promise<{ default: ComponentType<PanelProps> }>;
  /** Which channels it can show. A panel whose home is `side` shows one, named by `params.channel`. */
  views?: (channel: Channel) => boolean;
  /** Where it opens when the layout has no panel of its kind to put it beside. */
  home: 'left' | 'stage' | 'side' | 'below' | 'right';
  /** It is of use on another program's file too, as every viewer of a channel is. */
  worksWithoutAwp?: true;
  /** The height that it needs to be of use. Opening it makes that much room. */
  roomPx?: number;
  /** It has nothing to show of this source and its channels for now, so a default layout gives its room to another. */
  isEmpty?: (source: SourceSummary) => boolean;
  /** The same where only the data can tell, asked if `isEmpty` says no. It gives no answer until that data has come. */
  lacksData?: (id: SourceId, source: SourceSummary) => Promise<boolean | undefined>;
}

export interface Dock {
  /** Brings the panel of this kind (and channel) forward, adding it if need be. */
  open(kind: string, params?: PanelParams): void;
  /** Opens it on the studio's own account, which is no change of the user's and is not saved. */
  reveal(kind: string): void;
  /** Opens it, and moves the keyboard into it. */
  focus(kind: string, params?: PanelParams): void;
  /** Adds a panel, even if there is one of its kind. */
  add(kind: string, params?: PanelParams): void;
  /** Changes the params of the panel of this kind that is in view, or of a new one. */
  update(kind: string, change: (params: PanelParams) => PanelParams): void;
  /** The same dock, for the panels of another source. */
  of(source: PanelSource): Dock;
  toggleMaximized(): void;
  reset(): void;
  exportLayout(): string;
  importLayout(text: string): void;
}

/** False within a panel that is behind another tab; its queries then rest. */
export const PanelVisibleContext = createContext(true);

/** Set within a view that is held at a time of its own, and so does not follow the cursor. */
export const PinnedCursorContext = createContext<Cursor | undefined>(undefined);

/** An action that a view is to draw the target of, whatever is selected: one that awaits approval. */
export const TargetActionContext = createContext<
  Pick<Preset, 'type' | 'params' | 'embodiment_id'> | undefined
>(undefined);

/** The drag-and-drop type of a list of `SignalRef`s as JSON. */
export const SIGNAL_DRAG_TYPE = 'application/x-awp-signal';

export const lineKey = (line: PlotLine) =>
  'path' in line ? line.channel + line.path : JSON.stringify([line.expression, line.element]);

/** A plot's signals with more added, each once. */
export function withSignals(present: PlotLine[] = [], added: PlotLine[]): PlotLine[] {
  const byName = new Map([...present, ...added].map((signal) => [lineKey(signal), signal]));
  return [...byName.values()].slice(0, LIMITS.plottedLines);
}

/** Adds signals to the plot that is in view, or to a new one. */
export const plotSignals = (dock: Dock | undefined, added: PlotLine[]) =>
  dock?.update('plot', ({ signals }) => ({ signals: withSignals(signals, added) }));
