import type { DockviewApi, IDockviewPanel } from 'dockview-react';
import type { SourceId } from '#shared/api/engine.ts';
import { panelKind } from '../../sdk/registry.tsx';
import { sourceState, useSources } from '../../sdk/source.ts';
import { findEmpty, haveSameFacts, seemsEmpty } from './empty-panels.ts';
import type { PanelSpec } from './layout.ts';

/** How often the data of an empty panel is looked at, while frames come or the cursor moves. */
const LOOK_INTERVAL_MS = 1000;

/**
 * Keeps the empty panels of a default layout out of the way. A first tab that is put behind others comes forward once
 * it has something to show, unless the user has worked in its group by then.
 */
export class EmptyTabs {
  readonly #id: SourceId;
  readonly #api: DockviewApi;
  readonly #onOutdated: () => void;
  #waiting: { panel: IDockviewPanel; inFront: IDockviewPanel }[] = [];
  /** By kind, what the default layout was told. It is a guess until the panel's data has been looked at. */
  readonly #answers = new Map<string, 'empty' | 'filled' | 'guessed'>();

  /** `onOutdated` is called when the default layout should be drawn up again. */
  constructor(id: SourceId, api: DockviewApi, onOutdated: () => void) {
    [this.#id, this.#api, this.#onOutdated] = [id, api, onOutdated];
  }

  /** For a default layout to ask. */
  readonly isEmpty = (kind: string): boolean => {
    const answer = this.#answers.get(kind) ?? (seemsEmpty(this.#id, kind) ? 'empty' : 'guessed');
    this.#answers.set(kind, answer);
    return answer === 'empty';
  };

  /** Call it when a default layout has been applied. */
  note(): void {
    this.#waiting = this.#api.groups.flatMap(({ panels: [panel], activePanel: inFront }) =>
      panel && inFront && panel !== inFront ? { panel, inFront } : [],
    );
    void this.#checkGuesses();
    void this.#showFilled();
  }

  /** Call it when the default layout has been changed or replaced. Only the tabs that wait still move then. */
  forget(): void {
    this.#answers.clear();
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
    let lookedMs = performance.now();
    const stop = useSources.subscribe((now, before) => {
      void this.#checkGuesses();
      if (haveSameFacts(now[this.#id], before[this.#id]) && performance.now() < lookedMs + LOOK_INTERVAL_MS)
        return;
      lookedMs = performance.now();
      void this.#showFilled();
    });
    return () => {
      stop();
      this.forget();
      this.#waiting = [];
    };
  }

  async #checkGuesses(): Promise<void> {
    for (const [kind, answer] of this.#answers) {
      const isEmpty = answer === 'guessed' ? await findEmpty(this.#id, kind) : undefined;
      if (isEmpty === undefined || this.#answers.get(kind) !== 'guessed') continue;
      this.#answers.set(kind, isEmpty ? 'empty' : 'filled');
      if (isEmpty) this.#onOutdated();
    }
  }

  async #showFilled(): Promise<void> {
    for (const panel of this.waiting()) {
      const { kind } = panel.params as PanelSpec;
      if ((await findEmpty(this.#id, kind)) !== false || !this.waiting().includes(panel)) continue;
      this.#answers.delete(kind);
      panel.group.model.openPanel(panel, { skipSetGroupActive: true });
    }
    // Before a session, every declared channel counts as granted.
    if (!sourceState(this.#id).moment?.session) return;
    // What belongs on the stage needs room of its own.
    for (const [kind, answer] of this.#answers) {
      const isOffStage = answer === 'empty' && panelKind(kind)?.home === 'stage';
      if (isOffStage && (await findEmpty(this.#id, kind)) === false && this.#answers.delete(kind))
        this.#onOutdated();
    }
  }
}
