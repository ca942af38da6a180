import { toProblem } from '#shared/base/problem.ts';
import type { ActionButton } from '#shared/control/teleop/mapping.ts';
import type { Controls } from '../../awp/link/controls.ts';
import type { DriveContext } from './driver.ts';
import { causeOfEnding, OwnActions } from './own-actions.ts';
import { newestBasis } from './world-stop.ts';

/** The actions of a mapping's buttons, each in the session that holds its embodiment. */
export class ButtonActions {
  readonly #context: DriveContext;
  readonly #companionOf: ((embodiment: string) => Controls | undefined) | undefined;
  readonly #bySession = new Map<Controls, OwnActions>();

  constructor(context: DriveContext, companionOf?: (embodiment: string) => Controls | undefined) {
    this.#context = context;
    this.#companionOf = companionOf;
  }

  get isIdle(): boolean {
    return [...this.#bySession.values()].every(({ isIdle }) => isIdle);
  }

  submit({ embodiment, type, params }: ActionButton): void {
    const { controls, onProblem } = this.#context;
    this.#actionsIn(this.#companionOf?.(embodiment) ?? controls)
      .submit({ type, params, embodiment_id: embodiment })
      .catch((error: unknown) => onProblem(toProblem(error)));
  }

  cancelAll(): void {
    for (const actions of this.#bySession.values()) actions.cancelAll();
  }

  end(): void {
    for (const actions of this.#bySession.values()) actions.end();
  }

  #actionsIn(controls: Controls): OwnActions {
    const { onProblem } = this.#context;
    // Another session has a clock and channels of its own.
    const grounds =
      controls === this.#context.controls
        ? this.#context.grounds
        : () => ({ basis_ts_mono_ns: newestBasis(controls) });
    const actions =
      this.#bySession.get(controls) ??
      new OwnActions({ controls, grounds, onProblem }, (transition) => {
        const [, problem] = ['failed', 'rejected'].includes(transition.state)
          ? causeOfEnding(transition)
          : [];
        if (problem) onProblem(problem);
      });
    this.#bySession.set(controls, actions);
    return actions;
  }
}
