import { isDeepStrictEqual } from 'node:util';
import type { ActionIntent } from '#shared/api/link.ts';
import type { CheckedManifest } from '#shared/awp/manifest-check.ts';
import { findActionType, preemptionPolicies } from '#shared/awp/manifest.ts';
import { declined, type Problem } from '#shared/base/problem.ts';
import { type Refusal } from './failures.ts';

/** An earlier one may be sent again, and is then refused by the world. */
const REMEMBERED_REFUSALS = 100;

/** What makes two submissions the same request, whatever their ids (AWP-ERR-001), as JSON values. */
const identity = ({ type, params, embodiment_id }: ActionIntent): unknown =>
  JSON.parse(JSON.stringify({ type, params, embodiment_id }));

/** Stops the submissions that a conformant agent must not send. Envelopes are the world's to judge. */
export class SubmitGate {
  readonly #world: CheckedManifest;
  readonly #bound: string[];
  readonly #refused: { identity: unknown; problem: Problem }[] = [];

  constructor(world: CheckedManifest, boundEmbodiments: string[]) {
    this.#world = world;
    this.#bound = boundEmbodiments;
  }

  /** Throws, or returns the intent with an embodiment named if the session needs one. */
  pass(intent: ActionIntent, grantedTypes: string[]): ActionIntent {
    const { type, params, preempt } = intent;
    this.#requireEmbodiment();
    const declared = findActionType(this.#world.manifest, type);
    if (!declared || !grantedTypes.includes(type)) {
      throw declined(`This session was not granted the action type “${type}”`, {
        advice: grantedTypes.length > 0 ? `It may send: ${grantedTypes.join(', ')}.` : 'It was granted none.',
      });
    }
    const policies = preemptionPolicies(declared);
    if (preempt && !policies.includes(preempt)) {
      throw declined(`${type} has no “${preempt}” policy`, {
        advice: `Choose from: ${policies.join(', ')}.`,
      });
    }
    const violations = this.#world.paramsChecks.get(type)?.(params) ?? [];
    if (violations.length > 0) throw declined(`The params do not fit the schema of ${type}`, { violations });

    const passed = { ...intent, embodiment_id: this.#embodimentFor(intent) };
    this.#requireNotRefused(passed);
    return passed;
  }

  /** For probe mode, which leaves the judging to the world. */
  passUnchecked(intent: ActionIntent): ActionIntent {
    this.#requireEmbodiment();
    return { ...intent, embodiment_id: intent.embodiment_id ?? this.#embodimentFor(intent) };
  }

  noteRefusal(intent: ActionIntent, { error, problem }: Refusal): void {
    if (error.data?.retryable) return;
    if (this.#refused.push({ identity: identity(intent), problem }) > REMEMBERED_REFUSALS)
      this.#refused.shift();
  }

  #requireEmbodiment(): void {
    if (this.#bound.length > 0) return;
    throw declined('An observer cannot act', { advice: 'Open a session with an embodiment.' });
  }

  /** Only a multi-bind session names one (AWP-EMB-005), so that one request has one spelling. */
  #embodimentFor({ type, embodiment_id }: ActionIntent): string | undefined {
    const able = this.#world.manifest.embodiments
      .filter(({ id, action_types }) => this.#bound.includes(id) && action_types.includes(type))
      .map(({ id }) => id);
    const advice = `Choose from: ${able.join(', ')}.`;
    if (embodiment_id !== undefined && !able.includes(embodiment_id)) {
      throw declined(`This session cannot send ${type} to “${embodiment_id}”`, { advice });
    }
    if (this.#bound.length === 1) return undefined;
    if (embodiment_id === undefined && able.length > 1) {
      throw declined(`Several embodiments can run ${type}`, { advice });
    }
    return embodiment_id ?? able[0];
  }

  #requireNotRefused(intent: ActionIntent): void {
    if (this.#refused.length === 0) return;
    const wanted = identity(intent);
    const earlier = this.#refused.find((refused) => isDeepStrictEqual(refused.identity, wanted));
    if (!earlier) return;
    const { title, code, detail, advice } = earlier.problem;
    throw declined('The world has already refused exactly this', {
      code,
      detail: detail ? `${title}: ${detail}` : `${title}.`,
      advice,
    });
  }
}
