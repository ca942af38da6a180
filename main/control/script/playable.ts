// Declines a script that cannot work in a world, before any of it has moved anything.
import { unlessTooCostly } from '#shared/awp/manifest-check.ts';
import type { TimeModel } from '#shared/awp/schemas/common.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { foreignSchemaCompiler } from '#shared/awp/validation.ts';
import { declined, type Violation } from '#shared/base/problem.ts';
import { conditionOf, type Script, type StepOf } from '#shared/control/script/format.ts';
import { commandChannelOf } from '#shared/control/teleop/mapping.ts';
import { ExpressionError } from '#shared/expressions/error.ts';
import type { Link } from '../../awp/link/link.ts';
import { expressionViolation, listed } from './read-script.ts';

const under = (at: string, violations: Violation[]) =>
  violations.map(({ path, message }) => ({ path: at + path, message }));

function requireNone(violations: Violation[]): void {
  if (violations.length > 0) throw declined('The script does not fit this world', listed(violations));
}

/** Returns the faults of a step's setpoints, given the type of their action. */
function setpointChecker(manifest: WorldManifest) {
  const compile = foreignSchemaCompiler(manifest);
  const checks = new Map<string, (value: unknown) => Violation[]>();
  return ({ setpoints }: StepOf<'setpoints'>, type: string): Violation[] => {
    const channel = commandChannelOf(manifest, type);
    if (!channel) return [{ path: '/action', message: `is a ${type}, which takes no setpoints` }];
    // A world drops a setpoint that it cannot read, and carries on with the one before.
    const { fields } = channel.schema;
    const schema =
      'properties' in channel.schema
        ? channel.schema
        : { required: Array.isArray(fields) ? fields.filter((name) => typeof name === 'string') : [] };
    let compiled: ReturnType<typeof compile> | undefined;
    const check = checks.get(type) ?? unlessTooCostly((value) => (compiled ??= compile(schema))(value));
    checks.set(type, check);
    return setpoints.flatMap(({ value }, at) => under(`/setpoints/${at}/value`, check(value)));
  };
}

export function requirePlayable(
  { steps }: Script,
  link: Link,
  manifest: WorldManifest,
  mode: TimeModel,
): void {
  const types = new Map<string | undefined, string>();
  const checkSetpoints = setpointChecker(manifest);
  requireNone(
    steps.flatMap((step, index) => {
      const at = `/steps/${index}`;
      if (('tick' in step || 'timeout_ticks' in step) && mode !== 'lockstep')
        return { path: at, message: 'needs a lockstep session' };
      if ('setpoints' in step)
        return mode === 'streaming'
          ? under(at, checkSetpoints(step, types.get(step.action) ?? ''))
          : { path: at, message: 'needs a streaming session' };
      if (!('submit' in step)) return [];
      types.set(step.as, step.submit.type);
      return link
        .checkParams(step.submit.type, step.submit.params ?? {})
        .map(({ path, message }) => ({ path: `${at}/submit${path && `/params${path}`}`, message }));
    }),
  );
}

/** Runs `check` on each expression, and declines the script with all that it throws. */
export function requireConditions({ steps }: Script, check: (text: string) => void): void {
  requireNone(
    steps.flatMap((step, index) => {
      const condition = conditionOf(step);
      try {
        if (condition) check(condition.text);
        return [];
      } catch (error) {
        if (!(error instanceof ExpressionError)) throw error;
        return expressionViolation(`/steps/${index}/${condition?.key}`, error);
      }
    }),
  );
}
