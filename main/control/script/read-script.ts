import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { violations } from '#shared/awp/validation.ts';
import { isObject, parseJson } from '#shared/base/json.ts';
import { LIMITS, MIB } from '#shared/base/limits.ts';
import { messageOf, ProblemError, type Problem, type Violation } from '#shared/base/problem.ts';
import {
  conditionOf,
  SINCE_VERSION_2,
  SCRIPT_VERSION,
  ScriptOutline,
  stepKindsIn,
  STEPS,
  type Script,
  type StepOf,
} from '#shared/control/script/format.ts';
import { ExpressionError } from '#shared/expressions/error.ts';
import { parseExpression } from '#shared/expressions/parse.ts';
import { whyNotRead } from '../../system/file-faults.ts';

const MAX_LISTED_VIOLATIONS = 20;

const unusable = (title: string, more: Omit<Problem, 'kind' | 'title'>) =>
  new ProblemError({ kind: 'invalid-input', title, ...more });

export async function readScript(path: string): Promise<Script> {
  // `end` is inclusive, so a file over the limit yields one byte too many, and a pipe works too.
  const bytes = await buffer(createReadStream(path, { end: LIMITS.scriptBytes })).catch((error: unknown) => {
    throw unusable('The script cannot be read', { detail: whyNotRead(path, error) });
  });
  return parseScript(bytes);
}

export function parseScript(bytes: Uint8Array): Script {
  if (bytes.length > LIMITS.scriptBytes) {
    throw unusable('The script is too large', { detail: `The limit is ${LIMITS.scriptBytes / MIB} MiB.` });
  }
  const value = parseText(decode(bytes));
  if (isObject(value) && typeof value.version === 'number' && value.version > SCRIPT_VERSION) {
    throw unusable('The script is for a newer AWP Studio', {
      detail: `It is version ${value.version}, and this studio reads version ${SCRIPT_VERSION}.`,
      advice: 'Update AWP Studio.',
    });
  }
  const misshapen = [...violations(ScriptOutline, value), ...stepViolations(value)];
  const found = misshapen.length > 0 ? misshapen : contradictions(value as Script);
  if (found.length === 0) return value as Script;
  throw unusable('The script is invalid', listed(found));
}

export function listed(found: Violation[]): Pick<Problem, 'violations' | 'advice'> {
  const unlisted = found.length - MAX_LISTED_VIOLATIONS;
  return {
    violations: found.slice(0, MAX_LISTED_VIOLATIONS),
    advice: unlisted > 0 ? `There are ${unlisted} more faults.` : undefined,
  };
}

export const expressionViolation = (path: string, { problem, place }: ExpressionError): Violation => ({
  path,
  message: `at character ${place[0] + 1}: ${problem.title}. ${problem.advice ?? ''}`.trim(),
});

function decode(bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw unusable('The script is not UTF-8 text', { advice: 'Save it as UTF-8.' });
  }
}

function parseText(text: string): unknown {
  try {
    return parseJson(text, LIMITS.documentValues);
  } catch (error) {
    // Node 20 gives a position, and no line.
    const detail = messageOf(error).replace(
      /at position (\d+).*/,
      (_match, position: string) => `on line ${text.slice(0, Number(position)).split('\n').length}`,
    );
    throw unusable('The script is not JSON', { detail });
  }
}

function stepViolations(script: unknown): Violation[] {
  const steps: unknown[] = isObject(script) && Array.isArray(script.steps) ? script.steps : [];
  return steps.flatMap((step, index) => {
    if (!isObject(step)) return [];
    const at = `/steps/${index}`;
    const [kind, ...others] = stepKindsIn(step);
    if (!kind || others.length > 0) {
      return { path: at, message: `must have exactly one of: ${Object.keys(STEPS).join(', ')}` };
    }
    return violations(STEPS[kind], step).map(({ path, message }) => ({ path: at + path, message }));
  });
}

function misplacedExpectations({ expect, reason, error }: StepOf<'submit'>): Violation[] {
  const found: Violation[] = [];
  if (error !== undefined && expect !== 'refused') {
    found.push({ path: '/error', message: 'needs "expect": "refused"' });
  }
  if (reason !== undefined && (expect === 'refused' || expect === 'admitted')) {
    found.push({ path: '/reason', message: 'needs "expect" to be a state in which an action ends' });
  }
  return found;
}

/** Setpoints move a machine, so it has to be plain when each is due and when they end. */
function setpointFaults({ setpoints, for_ms, until, timeout_ms }: StepOf<'setpoints'>): Violation[] {
  if ((for_ms === undefined) === (until === undefined))
    return [{ path: '', message: 'must have exactly one of: for_ms, until' }];
  if (until !== undefined && timeout_ms === undefined)
    return [{ path: '/until', message: 'needs a "timeout_ms"' }];
  return setpoints.flatMap(({ at_ms }, at) => {
    const path = `/setpoints/${at}/at_ms`;
    if (at > 0 && (at_ms ?? -1) < (setpoints[at - 1]?.at_ms ?? 0))
      return { path, message: 'must be given, and not be before that of the setpoint above' };
    return (at_ms ?? 0) >= (for_ms ?? Infinity) ? { path, message: 'must be less than "for_ms"' } : [];
  });
}

/** What no schema can see, and would otherwise show only after earlier steps had moved the machine. */
function contradictions(script: Script): Violation[] {
  const found: Violation[] = [];
  const fault = (path: string, message: string) => found.push({ path, message });
  if (script.embodiment && script.embodiments) fault('/embodiments', 'cannot stand beside "embodiment"');
  const isObserver = !script.embodiment && !script.embodiments;
  const actions = new Set<string>();
  const snapshots = new Set<string>();

  script.steps.forEach((step, index) => {
    const at = `/steps/${index}`;
    const cite = (key: string, name: string, names: Set<string>, what: string) => {
      if (!names.has(name)) fault(`${at}/${key}`, `names no earlier ${what}`);
    };
    for (const kind of stepKindsIn(step)) {
      if (isObserver && (kind === 'submit' || kind === 'tick')) fault(at, 'needs an "embodiment"');
      if (script.version === 1 && SINCE_VERSION_2.includes(kind)) fault(at, 'needs "version": 2');
      const needsGrant = kind === 'snapshot' || kind === 'restore' || kind === 'reset';
      if (needsGrant && !script.admin?.includes(kind)) fault(at, `needs "${kind}" in "admin"`);
    }
    if ('submit' in step) {
      for (const { path, message } of misplacedExpectations(step)) fault(at + path, message);
      if (step.as && actions.has(step.as)) fault(`${at}/as`, 'is the name of an earlier action');
      if (step.as && step.expect !== 'refused') actions.add(step.as);
    }
    if ('setpoints' in step) {
      cite('action', step.action, actions, 'action');
      for (const { path, message } of setpointFaults(step)) fault(at + path, message);
    }
    const condition = conditionOf(step);
    try {
      if (condition) parseExpression(condition.text);
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      found.push(expressionViolation(`${at}/${condition?.key}`, error));
    }
    if ('await' in step) cite('await', step.await, actions, 'action');
    if ('cancel' in step) cite('cancel', step.cancel, actions, 'action');
    if ('snapshot' in step) snapshots.add(step.snapshot);
    if ('restore' in step) cite('restore', step.restore, snapshots, 'snapshot');
  });
  return found;
}
