import type { DockviewApi, IDockviewPanel } from 'dockview-react';
import { shallow } from 'zustand/shallow';
import type { SourceId } from '#shared/api/engine.ts';
import type { SourceSummary } from '../../sdk/panel.ts';
import { panelKind } from '../../sdk/registry.tsx';
import { sourceState, useSources, type SourceState } from '../../sdk/source.ts';
import type { PanelSpec } from './layout.ts';

const factsOf = ({ world, moment, preferences, selectedAction }: Partial<SourceState> = {}) => ({
  manifest: world?.manifest,
  session: moment?.session,
  preferences,
  selectedAction,
});

export function summaryOf(id: SourceId): SourceSummary {
  const facts = factsOf(sourceState(id));
  const granted = facts.session && new Set(facts.session.channels.map(({ channel }) => channel));
  const declared = facts.manifest?.observation_channels ?? [];
  return { ...facts, channels: declared.filter((channel) => granted?.has(channel.id) ?? true) };
}

/**
 * Keeps the empty panels of a default layout out of the way. A first tab that is put behind others comes forward once
 * it has something to show, unless the user has worked in its group by then.
 */
export class EmptyTabs {
  readonly #id: SourceId;
  readonly #api: DockviewApi;
  readonly #onFoundEmpty: () => void;
  #waiting: { panel: IDockviewPanel; inFront: IDockviewPanel }[] = [];
  /** Kinds that were given room before their data could be looked at. */
  readonly #unsure = new Set<string>();
  readonly #foundEmpty = new Set<string>();

  /** `onFoundEmpty` is called when a panel with room turns out to have no data. */
  constructor(id: SourceId, api: DockviewApi, onFoundEmpty: () => void) {
    [this.#id, this.#api, this.#onFoundEmpty] = [id, api, onFoundEmpty];
  }

  /** For a default layout to ask. */
  readonly isEmpty = (kind: string): boolean => {
    const isEmpty = this.#foundEmpty.has(kind) || this.#isKnownEmpty(kind);
    if (!isEmpty && panelKind(kind)?.lacksData) this.#unsure.add(kind);
    return isEmpty;
  };

  /** Call it when a default layout has been applied. */
  note(): void {
    this.#waiting = this.#api.groups.flatMap(({ panels: [panel], activePanel: inFront }) =>
      panel && inFront && panel !== inFront ? { panel, inFront } : [],
    );
    void this.#checkData();
  }

  /** Call it when the layout is no longer the default. What has room then keeps it. */
  settle(): void {
    this.#unsure.clear();
    this.#foundEmpty.clear();
  }

  /** Those that still wait. A saved layout has them in front, since it serves other sources too. */
  waiting(): IDockviewPanel[] {
    this.#waiting = this.#waiting.filter(
      ({ panel, inFront }) =>
        this.#api.getPanel(panel.id) === panel &&
        panel.group.activePanel === inFront &&
        !panel.group.api.isActive,
    );
    return this.#waiting.map(({ panel }) => panel);
  }

  /** Returns the function that stops it. */
  follow(): () => void {
    const stop = useSources.subscribe((now, before) => {
      void this.#checkData();
      if (!shallow(factsOf(now[this.#id]), factsOf(before[this.#id]))) void this.#showFilled();
    });
    return () => {
      stop();
      this.settle();
      this.#waiting = [];
    };
  }

  async #checkData(): Promise<void> {
    const check = async (kind: string) => {
      const lacksData = await this.#lacksData(kind);
      return lacksData !== undefined && this.#unsure.delete(kind) && lacksData ? [kind] : [];
    };
    const found = (await Promise.all([...this.#unsure].map(check))).flat();
    for (const kind of found) this.#foundEmpty.add(kind);
    if (found.length > 0) this.#onFoundEmpty();
  }

  async #showFilled(): Promise<void> {
    for (const panel of this.waiting()) {
      const { kind } = panel.params as PanelSpec;
      if (!this.#isKnownEmpty(kind) && !(await this.#lacksData(kind)) && this.waiting().includes(panel))
        panel.group.model.openPanel(panel, { skipSetGroupActive: true });
    }
  }

  #isKnownEmpty(kind: string): boolean {
    return panelKind(kind)?.isEmpty?.(summaryOf(this.#id)) ?? false;
  }

  /** A panel whose data cannot be read has that to show. */
  async #lacksData(kind: string): Promise<boolean | undefined> {
    return panelKind(kind)
      ?.lacksData?.(this.#id, summaryOf(this.#id))
      .catch(() => false);
  }
}
