import { findActionType } from '#shared/awp/manifest.ts';
import { isTerminal } from '#shared/awp/tables/lifecycle.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { numberAt, textAt, valueAt } from '#shared/base/json.ts';
import { LIMITS } from '#shared/base/limits.ts';
import { declined, toProblem, type Problem } from '#shared/base/problem.ts';
import { tryDecodeJson } from '#shared/codecs/json.ts';
import { STOP_CAUSES, type StopCause } from '#shared/data/drive-events.ts';
import { SHORTEST_SECRET, type ScreenInput } from '#shared/screen/input.ts';
import { SCREEN_ACTIONS, SCREENSHOT, secretParamsOf, treeChannelOf } from '#shared/screen/profile.ts';
import { focusedNode, readScreenTree } from '#shared/screen/tree.ts';
import type { Transition } from '../../awp/link/actions.ts';
import type { Controls } from '../../awp/link/controls.ts';
import { protectTypedSecret } from '../../sources/typed-secrets.ts';
import type { Clock } from '../../system/timing.ts';
import { causeOfNews, OwnActions } from './own-actions.ts';
import { drivingView } from './view.ts';

const MOST_WAITING = 32;
/** Input that has waited for longer was meant for a screen that may be gone. */
const LONGEST_WAIT_MS = 5000;
/** How long text waits for a tree that shows where the focus went. */
const TREE_WAIT_MS = 1000;
const TREE_POLL_MS = 20;
/** An approver has to look away from the picture to answer, and may be the same person. */
const LOOKING_AWAY: StopCause[] = ['focus-lost', 'view-left'];

const TOO_SLOW = declined('The world was too slow, so the input that waited was not sent').problem;
const PASSWORD_FIELD = declined('That is a password field, so the keys were not sent', {
  advice: 'Use “Type a secret”, which keeps the text out of the recording.',
}).problem;

interface ScreenEvents {
  onStopped: (cause: StopCause) => void;
  /** With nothing, the last problem has passed. */
  onProblem: (problem?: Problem) => void;
}

const plainText = ({ type, params, isSecret }: ScreenInput) =>
  type === 'key_input' && !isSecret ? textAt(params, 'text') : undefined;

/** The params of one action that does what these two do, if there is such a one. */
function joined(first: ScreenInput, second: ScreenInput): ScreenInput['params'] | undefined {
  const [before, after] = [plainText(first), plainText(second)];
  if (before !== undefined && after !== undefined) return { text: before + after };
  const isSamePlace = ['x_px', 'y_px'].every((key) => first.params[key] === second.params[key]);
  if (first.type !== 'scroll' || second.type !== 'scroll' || !isSamePlace) return undefined;
  const sum = (key: string) => (numberAt(first.params, key) ?? 0) + (numberAt(second.params, key) ?? 0);
  return { ...first.params, dx_px: sum('dx_px'), dy_px: sum('dy_px') };
}

/** A person's input to a screen, from arming to the first stop. One action runs at a time, so none overtakes another. */
export class ScreenControl {
  readonly #controls: Controls;
  readonly #embodiment: string;
  readonly #clock: Clock;
  readonly #events: ScreenEvents;
  readonly #actions: OwnActions;
  readonly #unwatch: () => void;
  #waiting: (ScreenInput & { takenNs: number })[] = [];
  #isStopped = false;
  #needsApproval = false;
  #mayMoveFocus = false;
  /** When the last action that may have moved the focus ended. */
  #focusMovedNs = -Infinity;
  #cancelTimer: (() => void) | undefined;

  /** Throws if this session cannot work the screen. */
  constructor(controls: Controls, embodiment: string, clock: Clock, events: ScreenEvents) {
    const { embodiments, granted, isLockstep } = controls.terms;
    if (!embodiments.includes(embodiment))
      throw declined(`This session does not hold ${embodiment}`, { advice: 'Take control first.' });
    if (isLockstep)
      throw declined('A screen takes input only in streaming time', { advice: 'Use the Actions panel.' });
    if (!granted.channels.some(({ channel }) => channel === SCREENSHOT))
      throw declined('The screen is not subscribed', { advice: `Subscribe to ${SCREENSHOT}.` });
    if (controls.isStreamLost) throw declined(STOP_CAUSES['stream-lost'].text);
    [this.#controls, this.#embodiment, this.#clock, this.#events] = [controls, embodiment, clock, events];
    const grounds = () => ({ embodiment_id: embodiment });
    this.#actions = new OwnActions({ controls, grounds, onProblem: events.onProblem }, (transition) =>
      this.#onTransition(transition),
    );
    this.#unwatch = controls.watch((news) => {
      const cause = causeOfNews(news);
      if (cause) this.stop(cause);
    });
  }

  take(input: ScreenInput): void {
    const refusal = this.#refusalOf(input);
    this.#events.onProblem(refusal);
    if (refusal) return;
    if (input.isSecret) protectTypedSecret(textAt(input.params, 'text') ?? '');
    const last = this.#waiting.at(-1);
    const params = last && joined(last, input);
    if (last && params) last.params = params;
    else this.#waiting.push({ ...input, takenNs: this.#clock.nowNs() });
    this.#sendNext();
  }

  stop(cause: StopCause): void {
    if (this.#isStopped) return;
    this.#isStopped = true;
    this.#waiting = [];
    this.#cancelTimer?.();
    this.#unwatch();
    this.#actions.end({ cancels: !(this.#needsApproval && LOOKING_AWAY.includes(cause)) });
    this.#events.onStopped(cause);
  }

  #refusalOf({ type, params, shownNs, isSecret }: ScreenInput): Problem | undefined {
    const refuse = (title: string, advice?: string) => declined(title, { advice }).problem;
    if (!SCREEN_ACTIONS.includes(type)) return refuse(`${type} is no input to a screen`);
    if (drivingView(this.#controls, SCREENSHOT, { shownNs }).isStale)
      return refuse('The picture is stale, so that input was not sent');
    if (this.#needsApproval) return refuse('The last input awaits approval', 'Disarm to withdraw it.');
    if (this.#waiting.length >= MOST_WAITING)
      return refuse('The world is behind, so that input was not sent');
    if (isSecret && (textAt(params, 'text') ?? '').length < SHORTEST_SECRET)
      return refuse(`A secret needs at least ${SHORTEST_SECRET} characters`);
    return undefined;
  }

  /** What follows a failed input was meant for a screen on which it had worked. */
  #drop(problem: Problem): void {
    this.#waiting = [];
    if (!this.#isStopped) this.#events.onProblem(problem);
  }

  #onTransition({ state, reason, detail }: Transition): void {
    this.#needsApproval = state === 'pending_approval';
    if (!isTerminal(state)) return;
    if (this.#mayMoveFocus) this.#focusMovedNs = this.#clock.nowNs();
    const text = (value: unknown) => (typeof value === 'string' ? value : undefined);
    if (state === 'completed') this.#sendNext();
    else
      this.#drop({
        kind: 'refused',
        title: `The input ended as ${state}`,
        code: text(reason),
        detail: text(detail),
      });
  }

  #msSince(thenNs: number): number {
    return (this.#clock.nowNs() - thenNs) / NS_PER_MS;
  }

  /** Keys are recorded as they are typed, so none may go into a password field. */
  #focus(): 'unknown-yet' | 'password' | 'other' {
    const controls = this.#controls;
    const channel = treeChannelOf(controls.terms.manifest, (id) => controls.latest(id) !== undefined);
    const frame = channel && controls.latest(channel.id)?.frame;
    if (!frame) return 'other';
    const sinceMs = this.#msSince(this.#focusMovedNs);
    if (controls.ageMs(frame.ts_mono_ns) > sinceMs && sinceMs < TREE_WAIT_MS) return 'unknown-yet';
    const tree = readScreenTree(tryDecodeJson(frame.payload, LIMITS.messageValues));
    return focusedNode(tree)?.states.includes('protected') ? 'password' : 'other';
  }

  #sendNext(): void {
    this.#cancelTimer?.();
    const [input] = this.#waiting;
    if (!input || !this.#actions.isIdle) return;
    const focus = plainText(input) === undefined ? 'other' : this.#focus();
    if (this.#msSince(input.takenNs) > LONGEST_WAIT_MS) this.#drop(TOO_SLOW);
    else if (focus === 'password') this.#drop(PASSWORD_FIELD);
    else if (focus === 'unknown-yet')
      this.#cancelTimer = this.#clock.after(TREE_POLL_MS, () => this.#sendNext());
    else this.#send(input);
  }

  #send(input: ScreenInput): void {
    this.#waiting.shift();
    this.#mayMoveFocus = plainText(input) === undefined;
    this.#actions
      .submit({ ...this.#intentOf(input), basis_ts_mono_ns: input.shownNs })
      .catch((error: unknown) => this.#drop(toProblem(error)));
  }

  /** A world may have an action type of its own for credentials (AWP-GUI-004). */
  #intentOf({ type, params, isSecret }: ScreenInput) {
    const { manifest, granted } = this.#controls.terms;
    const offered = manifest.embodiments.find(({ id }) => id === this.#embodiment)?.action_types ?? [];
    const own = (isSecret ? secretParamsOf(manifest) : []).find((secret) => {
      const required = valueAt(findActionType(manifest, secret.type)?.params_schema, ['required']);
      const needsMore = Array.isArray(required) && required.some((param) => param !== secret.param);
      return offered.includes(secret.type) && granted.action_types.includes(secret.type) && !needsMore;
    });
    return own ? { type: own.type, params: { [own.param]: params.text } } : { type, params };
  }
}
