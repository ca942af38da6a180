// The parts of the bundled demo, among all that is open.
import type { EngineState, SourceInfo } from '#shared/api/engine.ts';
import type { TapInfo } from '#shared/api/tap.ts';
import { worldUrlOf } from './control.ts';
import { agentsOn, type TappedSourceInfo } from './taps.ts';

export const DEMO_ROBOT = 'robot_02';

export interface OpenDemo {
  /** The studio's own session. */
  depot: SourceInfo;
  tap?: TapInfo;
  /** The demo agent's newest session. */
  agent?: TappedSourceInfo;
}

/** The demo in whose world a source is. */
export function demoOf(
  source: SourceInfo | undefined,
  engine: EngineState | undefined,
): OpenDemo | undefined {
  if (!source || !engine) return undefined;
  const url = worldUrlOf(source, engine);
  const depot = engine.sources.find(({ control }) => control?.demo && control.address.url === url);
  const tap = engine.taps.find(({ isDemo, worldUrl }) => isDemo && worldUrl === url);
  const agent = tap && agentsOn(tap.id, engine.sources).findLast(holdsDemoRobot);
  return depot && { depot, tap, agent };
}

export const holdsDemoRobot = ({ tap }: SourceInfo) =>
  tap?.agent.session?.embodiments.includes(DEMO_ROBOT) ?? false;
