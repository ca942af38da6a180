import { checkManifest } from '#shared/awp/manifest-check.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { declined, ProblemError } from '#shared/base/problem.ts';
import { RequestError } from '../awp/host/refusal.ts';
import { hostWorld } from '../awp/host/serve.ts';
import type { Intent, RunningAction, World as HostedWorld } from '../awp/host/world.ts';
import type { ActionContext, Manifest, ServedWorld, ServeOptions, World } from './types/index.ts';
import { defaultTimings } from '../awp/host/settings.ts';

const STEPS_PER_SECOND = 50;

type FieldsOf<Value> = Value extends (infer Item)[]
  ? FieldsOf<Item>
  : Value extends object
    ? { [Key in keyof Value]-?: FieldsOf<NonNullable<Value[Key]>> }
    : Value;

/** Its use does not compile if the schema has a field, even an optional one, that the public type lacks. */
type Declared = FieldsOf<Manifest> extends FieldsOf<WorldManifest> ? WorldManifest : never;

/** What the manifest promises and neither the world nor the host provides, a sentence each. */
function unmetPromises(world: World, manifest: Declared): string[] {
  const { time_models, tick_authority, capabilities = {}, initial_states, embodiments } = manifest;
  const lacks = (member: unknown, name: string, why: string) =>
    typeof member !== 'function' && `It has no ${name}, and ${why}.`;
  const { halt, seed, snapshot, reset, sensors = {}, actions = {} } = world as Partial<World>;
  return [
    time_models.length > 1 && 'It may offer only one time model.',
    tick_authority === 'any_session' && 'Its tick_authority must be “barrier”.',
    embodiments.some(({ shared_control, multi_bind_group }) => shared_control ?? multi_bind_group) &&
      'An embodiment can be neither shared nor bound with others.',
    lacks(halt, 'halt', 'every world needs one'),
    capabilities.seed && lacks(seed, 'seed', 'its manifest offers seeds'),
    capabilities.snapshot && lacks(snapshot, 'snapshot', 'its manifest offers snapshots'),
    initial_states && lacks(reset, 'reset', 'its manifest has initial_states'),
    ...manifest.observation_channels.map(({ id }) =>
      lacks(sensors[id], `sensor “${id}”`, 'its manifest declares that channel'),
    ),
    ...manifest.action_schemas.map(({ type }) =>
      lacks(actions[type], `action “${type}”`, 'its manifest declares that type'),
    ),
  ].filter((sentence) => typeof sentence === 'string');
}

function requireServable(world: World): void {
  const verdict = checkManifest(world.manifest);
  if ('violations' in verdict) {
    const { violations } = verdict;
    throw new ProblemError({
      kind: 'invalid-manifest',
      title: 'The world’s manifest is invalid',
      violations,
    });
  }
  const unmet = unmetPromises(world, verdict.manifest);
  const { stepsPerSecond = STEPS_PER_SECOND } = world;
  if (!(stepsPerSecond > 0 && stepsPerSecond < Infinity)) unmet.push('Its stepsPerSecond must be above 0.');
  if (unmet.length > 0) throw declined('The world cannot be served', { detail: unmet.join(' ') });
}

function toPayload(reading: unknown): Uint8Array | undefined {
  if (reading === undefined) return undefined;
  if (!ArrayBuffer.isView(reading)) return Buffer.from(JSON.stringify(reading));
  // A frame may wait to be sent while the world draws the next in the same memory.
  return new Uint8Array(reading.buffer, reading.byteOffset, reading.byteLength).slice();
}

/** However it ends, other than by completing, its embodiment is halted. */
function startAction(world: World, { type, params, embodiment }: Intent, dt_s: number): RunningAction {
  let take: RunningAction['command'];
  const context: ActionContext = { embodiment, dt_s, onCommand: (given) => (take = given) };
  function* steps() {
    let isComplete = false;
    let own: ReturnType<World['actions'][string]> | undefined;
    try {
      own = world.actions[type]?.(params, context);
      if (typeof own?.next !== 'function' || Symbol.asyncIterator in own)
        throw new Error(`The action “${type}” must be a generator function, and not an async one`);
      for (let next = own.next(); ; next = own.next()) {
        if (next.done) {
          isComplete = true;
          return next.value;
        }
        yield next.value ?? {};
      }
    } finally {
      try {
        own?.return?.();
      } finally {
        if (!isComplete) world.halt(embodiment);
      }
    }
  }
  return { steps: steps(), command: (payload) => take?.(payload) ?? 'dropped' };
}

function toHosted(world: World): HostedWorld {
  const { manifest, stepsPerSecond = STEPS_PER_SECOND } = world;
  const sensorOf = (id: string) => ({ sample: () => toPayload(world.sensors[id]?.()) });
  return {
    // The schema lets it be left out, and AWP-MAN-004 does not.
    manifest: { ...manifest, capabilities: manifest.capabilities ?? {} },
    frameTree: world.frameTree ?? { frames: [{ id: 'world', parent: null }] },
    stepsPerSecond,
    stepsPerTick: 1,
    sensors: Object.fromEntries(manifest.observation_channels.map(({ id }) => [id, sensorOf(id)])),
    validate(intent) {
      const refusal = world.validate?.(intent);
      if (refusal) throw new RequestError(refusal.code, refusal.detail);
    },
    approves: (intent) => world.approves?.(intent) === true,
    start: (intent) => startAction(world, intent, 1 / stepsPerSecond),
    step() {
      world.step?.(1 / stepsPerSecond);
      return [];
    },
    isSettled: () => true,
    halt: (embodiment) => world.halt(embodiment),
    seed: (seed) => world.seed?.(seed),
    reset: (initialState) => world.reset?.(initialState),
    snapshot: world.snapshot?.bind(world),
  };
}

const printError = (error: unknown) => console.error('The world threw an error:', error);

export async function serveWorld(
  world: World,
  { port = 0, token, approverToken, auditDir, onError = printError }: ServeOptions,
): Promise<ServedWorld> {
  requireServable(world);
  const hosted = toHosted(world);
  return hostWorld(hosted, {
    port,
    token,
    approverToken,
    auditDir,
    onError,
    ...defaultTimings(hosted.manifest),
  });
}
