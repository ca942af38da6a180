import type { Problem } from '#shared/base/problem.ts';
import { tryDecodeJson } from '#shared/codecs/json.ts';
import { RequestError } from '../../awp/host/refusal.ts';
import type { Intent, RunningAction, StepReport, World, WorldNotice } from '../../awp/host/world.ts';
import { ActionSpace, type Row } from './action-space.ts';
import { cameraChannel, observationChannels, OUTCOME_CHANNELS, type ChannelSource } from './channels.ts';
import { EnvironmentError, isOver, type Environment, type State } from './environment.ts';
import { gymManifest, type WorldTerms } from './manifest.ts';
import { sceneOf } from './mujoco-scene.ts';
import { doublesOf, frameTreeOf, jointChannels, transformChannel } from './mujoco.ts';
import type { Description } from './protocol.ts';

/** The actions of the coming steps, as far as they are known. */
interface Plan {
  steps: number;
  rowAt(step: number): Row | undefined;
}

const holding = (row: Row | undefined, steps: number): Plan => ({ steps, rowAt: () => row });

/** A Gymnasium environment, as the host sees it. */
export class GymWorld implements World {
  readonly manifest: World['manifest'];
  readonly frameTree: World['frameTree'];
  readonly sensors: World['sensors'];
  readonly stepsPerSecond: number;
  readonly stepsPerTick = 1;
  readonly warning?: Problem;

  readonly #environment: Environment;
  readonly #space: ActionSpace;
  /** Set by the running action before each step. */
  #plan?: Plan;
  /** Only the present state can be drawn, so Python may not run ahead of a camera that is watched. */
  #wasDrawn = false;

  constructor(terms: WorldTerms, description: Description, environment: Environment) {
    const { model, picture, stepsPerSecond } = description;
    const scene = model && sceneOf(model);
    const sources: ChannelSource[] = [
      ...(model ? jointChannels(model) : []),
      ...observationChannels(description, model ? doublesOf(model) : 0),
      ...OUTCOME_CHANNELS,
      ...(scene ? [transformChannel(model), scene.channel] : []),
      // Frames go out in the order of subscription, and none should wait for the renderer.
      ...(picture ? [this.#camera(picture, environment)] : []),
    ];
    this.#environment = environment;
    this.#space = new ActionSpace(description);
    this.manifest = gymManifest(terms, description, this.#space, sources);
    this.frameTree = frameTreeOf(model);
    this.sensors = Object.fromEntries(
      sources.map((it) => [it.id, { sample: () => it.read(environment.state) }]),
    );
    this.stepsPerSecond = stepsPerSecond;
    this.warning = scene?.warning;
  }

  validate(intent: Intent): void {
    for (const row of this.#rowsOf(intent)) {
      const fault = this.#space.faultOf(row);
      if (fault) throw new RequestError('AWP_PARAMS_INVALID', fault);
    }
  }

  start(intent: Intent): RunningAction {
    if (intent.type === 'stop') return { steps: [].values() };
    if (intent.type === 'drive') return this.#drive();
    const rows = this.#rowsOf(intent);
    const { steps = rows.length } = intent.params as { steps?: number };
    return { steps: this.#follow({ steps, rowAt: (step) => rows[step] ?? rows[0] }) };
  }

  step(undisturbedSteps: number): WorldNotice[] {
    const environment = this.#environment;
    const plan = this.#plan ?? holding(this.#space.neutral, Infinity);
    const most = this.#wasDrawn ? 1 : environment.batchSteps;
    [this.#plan, this.#wasDrawn] = [undefined, false];
    if (environment.fault) return [];
    if (environment.stepsAhead === 0) {
      const length = Math.min(plan.steps, undisturbedSteps, most);
      const rows = Array.from({ length }, (_, step) => plan.rowAt(step)).filter((row) => row !== undefined);
      if (rows.length === 0) return [];
      environment.requestSteps(rows);
    }
    environment.takeStep();
    if (!isOver(environment.state)) return [];
    const { terminated, truncated, steps, totalReward } = environment.state;
    const detail = { terminated, truncated, episode_steps: steps, return: totalReward };
    return [{ event: 'x-awpstudio.episode_ended', detail }];
  }

  isAhead(): boolean {
    return this.#environment.stepsAhead > 0;
  }

  isSettled(): boolean {
    return true;
  }

  halt(): void {
    this.#plan = undefined;
  }

  seed(seed: number): void {
    this.#environment.seed(seed);
  }

  reset(): void {
    this.#environment.reset();
  }

  snapshot(): () => void {
    return this.#environment.snapshot();
  }

  /** A world that stands still is not drawn again. */
  #camera(picture: NonNullable<Description['picture']>, environment: Environment): ChannelSource {
    const camera = cameraChannel(picture, () => environment.render());
    let last: { state: State; jpeg?: Uint8Array } | undefined;
    return {
      ...camera,
      read: (state) => {
        this.#wasDrawn = true;
        if (last?.state !== state) last = { state, jpeg: camera.read(state) };
        return last.jpeg;
      },
    };
  }

  #rowsOf({ type, params }: Intent): Row[] {
    if (type === 'step') return [this.#space.rowOf(params)];
    return type === 'play' ? (params.actions as Intent['params'][]).map((it) => this.#space.rowOf(it)) : [];
  }

  /** After an exception nothing steps, so no action may seem to go on. */
  #command(plan: Plan): void {
    const { fault } = this.#environment;
    if (fault) throw new EnvironmentError(fault);
    this.#plan = plan;
  }

  *#follow(plan: Plan): Generator<StepReport, void> {
    for (let done = 0; ; done++) {
      this.#command({ steps: plan.steps - done, rowAt: (step) => plan.rowAt(done + step) });
      // Returning with the last command, not after it, completes the action in the advance of its last step.
      if (done === plan.steps - 1) return;
      yield { progress: (done + 1) / plan.steps };
    }
  }

  #drive(): RunningAction {
    let row = this.#space.neutral;
    const next = () => {
      this.#command(holding(row, 1));
      return { value: {} };
    };
    return {
      steps: { next },
      command: (payload) => {
        const setpoint = this.#space.readSetpoint(tryDecodeJson(payload));
        if (!setpoint) return 'dropped';
        ({ row } = setpoint);
        return setpoint.isClamped ? 'clamped' : 'applied';
      },
    };
  }
}
