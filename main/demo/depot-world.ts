import type { TimeModel } from '#shared/awp/schemas/common.ts';
import type { RunningAction, WorldNotice, Intent, World } from '../awp/host/world.ts';
import { ACTIONS } from './actions/catalogue.ts';
import { STEPS_PER_SLOT } from './actions/teleoperation.ts';
import { depotManifest } from './manifest.ts';
import { createSensors } from './sensors/catalogue.ts';
import { frameTree } from './sim/mounts.ts';
import { halt, isParked, stepPhysics } from './sim/physics.ts';
import { initialState, STEPS_PER_SECOND, type Robot } from './sim/state.ts';
import type { Timings } from './sim/timings.ts';

function definitionOf(type: string) {
  const definition = ACTIONS.find(({ declaration }) => declaration.type === type);
  if (!definition) throw new Error(`Depot has no action ${type}`);
  return definition;
}

/** The warehouse, as the host sees it. */
export class DepotWorld implements World {
  state = initialState(undefined, 0);
  readonly heldRobots = new Set<string>();

  readonly stepsPerSecond = STEPS_PER_SECOND;
  readonly stepsPerTick = STEPS_PER_SLOT;
  readonly frameTree: World['frameTree'];
  readonly manifest: World['manifest'];
  readonly sensors: World['sensors'];

  constructor(mode: TimeModel, timings: Timings, hasSecondCamera = false) {
    this.frameTree = frameTree(this.state, hasSecondCamera);
    const sensors = createSensors(this, hasSecondCamera);
    const channels = sensors.map(([channel]) => channel);
    this.manifest = depotManifest(mode, channels, timings);
    this.sensors = Object.fromEntries(sensors.map(([{ id }, sensor]) => [id, sensor]));
  }

  validate({ type, params }: Intent): void {
    definitionOf(type).vet?.(params);
  }

  start({ embodiment, type, params }: Intent): RunningAction {
    return definitionOf(type).start(this.state, this.#robot(embodiment), params);
  }

  step(): WorldNotice[] {
    return stepPhysics(this.state);
  }

  /** A robot that another action has taken on is no longer the abandoned one's to bring to rest. */
  isSettled(embodiment: string): boolean {
    const robot = this.#robot(embodiment);
    return robot.wasCommanded || isParked(robot);
  }

  halt(embodiment: string): void {
    halt(this.#robot(embodiment));
  }

  setHeld(embodiment: string, isHeld: boolean): void {
    if (isHeld) this.heldRobots.add(embodiment);
    else this.heldRobots.delete(embodiment);
  }

  seed(seed: number): void {
    this.state.seed = seed;
  }

  reset(name: string | undefined): void {
    this.state = initialState(name, this.state.seed);
  }

  snapshot(): () => void {
    const saved = structuredClone(this.state);
    return () => (this.state = structuredClone(saved));
  }

  #robot(id: string): Robot {
    const robot = this.state.robots.find((candidate) => candidate.id === id);
    if (!robot) throw new Error(`Depot has no robot ${id}`);
    return robot;
  }
}
