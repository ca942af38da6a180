import type { DockviewApi, IDockviewPanel } from 'dockview-react';
import type { SourceId } from '#shared/api/engine.ts';
import type { SourceSummary } from '../../sdk/panel.ts';
import { panelKind } from '../../sdk/registry.tsx';
import { sourceState } from '../../sdk/source.ts';
import type { PanelSpec } from './layout.ts';

export function summaryOf(id: SourceId): SourceSummary {
  const { world, moment, preferences, selectedAction } = sourceState(id);
  const [manifest, session] = [world?.manifest, moment?.session];
  const granted = session && new Set(session.channels.map(({ channel }) => channel));
  const channels = manifest?.observation_channels.filter((channel) => granted?.has(channel.id) ?? true) ?? [];
  return { manifest, session, channels, preferences, selectedAction };
}

/** The first tabs that a default layout put behind others for being empty. Each comes forward once it no longer is. */
export class EmptyTabs {
  readonly #id: SourceId;
  readonly #api: DockviewApi;
  #waiting: IDockviewPanel[] = [];

  constructor(id: SourceId, api: DockviewApi) {
    [this.#id, this.#api] = [id, api];
  }

  readonly isEmpty = (kind: string): boolean => panelKind(kind)?.isEmpty?.(summaryOf(this.#id)) ?? false;

  /** Call it when a default layout has been applied. */
  note(): void {
    this.#waiting = this.#api.groups.flatMap(({ panels: [first], activePanel }) =>
      first && first !== activePanel ? first : [],
    );
  }

  /** Call it when the layout has become the user's own. */
  forget(): void {
    this.#waiting = [];
  }

  /** One whose group the user is working in stays behind. Returns whether any came forward. */
  showFilled(): boolean {
    const filled = this.#waiting.filter(({ params }) => !this.isEmpty((params as PanelSpec).kind));
    this.#waiting = this.#waiting.filter((panel) => !filled.includes(panel));
    const shown = filled.filter(({ group }) => !group.api.isActive);
    for (const panel of shown) panel.group.model.openPanel(panel, { skipSetGroupActive: true });
    return shown.length > 0;
  }
}
