import type { DisarmCause, TeleopStatus } from '#shared/control/teleop/status.ts';
import { declined, ProblemError, toProblem, type Problem } from '#shared/base/problem.ts';
import { type EpisodeMark, STOP_CAUSES, type StopCause } from '#shared/data/drive-events.ts';
import type { Entry } from '#shared/data/records.ts';
import { confirmationOf, WHY_UNCONFIRMED, type LoopStep } from '#shared/control/teleop/mapping.ts';
import { isCentred } from '#shared/control/teleop/mixing.ts';
import { mappingFaults } from '#shared/control/teleop/review.ts';
import type { ScreenInput } from '#shared/screen/input.ts';
import type { Controls, LinkEvent } from '../../awp/link/controls.ts';
import { Journal } from '../../awp/link/journal.ts';
import { systemClock, type Clock } from '../../system/timing.ts';
import { deferred, type Deferred } from '../../system/waiting.ts';
import { Episodes, type Labels } from './episodes.ts';
import { Standby, STANDBY_CAUSES } from './standby.ts';
import { requireMapping } from './mappings.ts';
import { OLDEST_INPUT_MS, Pump, type DatedSample, type DriveRequest } from './pump.ts';
import { ScreenControl } from './screen-control.ts';

interface TeleopOptions {
  record: (entry: Entry) => void;
  /** The phase, the problem or the episode has changed. The readings change all the time, and are polled. */
  onChange?: () => void;
  clock?: Clock;
}

const cannotArm = (cause: StopCause) =>
  declined('Driving could not be armed', { detail: STOP_CAUSES[cause].text });

function requireUsable({ controls, mapping, address }: DriveRequest): void {
  const { manifest, embodiments, granted } = controls.terms;
  const violations = mappingFaults(requireMapping(mapping), manifest);
  if (violations.length > 0) throw declined('The mapping does not fit this world', { violations });
  const confirmation = confirmationOf(mapping, manifest, address);
  if (confirmation !== 'confirmed') {
    const detail = WHY_UNCONFIRMED[confirmation];
    throw declined('The mapping is not confirmed', { detail, advice: 'Check it in the mapping editor.' });
  }
  if (!embodiments.includes(mapping.embodiment))
    throw declined(`This session does not hold ${mapping.embodiment}`, { advice: 'Take control first.' });
  if (!granted.action_types.includes(mapping.type))
    throw declined(`This session was not granted ${mapping.type}`);
  if (!granted.channels.some(({ channel }) => channel === mapping.viewChannel))
    throw declined('The driving view is not subscribed', { advice: `Subscribe to ${mapping.viewChannel}.` });
}

const isEvent = (news: LinkEvent, event: string) => news.kind === 'event' && news.event === event;

export const endsControl = (news: LinkEvent) =>
  (news.kind === 'lost' && news.what === 'session') || isEvent(news, 'embodiment_transferred');

/** Of the other causes nobody says when they have passed. */
const STOP_SHOWN_MS = 8000;
const PASSES_WITH: Partial<Record<StopCause, (news: LinkEvent) => boolean>> = {
  'e-stop': (news) => isEvent(news, 'e_stop_released'),
  'safe-state': (news) => isEvent(news, 'safe_state_exited'),
  'stream-lost': ({ kind }) => kind === 'restored',
  'control-lost': ({ kind }) => kind === 'restored',
};

/** Driving and demonstrations for one source, across its sessions. Disarming never releases an embodiment. */
export class Teleop {
  readonly #journal: Journal;
  readonly #clock: Clock;
  readonly #onChange: (() => void) | undefined;
  /** Set while the first sample is awaited. */
  #asking: Deferred<DatedSample> | undefined;
  #pump: Pump | undefined;
  #screen: { control: ScreenControl; operator: object } | undefined;
  #last: Pick<TeleopStatus, 'cause' | 'problem' | 'isStopCurrent'> = {};
  #cancelExpiry: (() => void) | undefined;
  #standby: Standby | undefined;
  #isResetting = false;
  readonly #episodes = new Episodes((episode, mark) => {
    this.#journal.event({ event: 'episode', episode, mark });
    this.#onChange?.();
  });
  readonly #followed = new WeakSet<Controls>();

  constructor({ record, onChange, clock = systemClock }: TeleopOptions) {
    this.#journal = new Journal(record);
    this.#clock = clock;
    this.#onChange = onChange;
  }

  get status(): TeleopStatus {
    const phase = this.#pump?.phase ?? (this.#screen ? 'armed' : this.#asking ? 'arming' : 'disarmed');
    return {
      phase,
      ...this.#last,
      ...this.#episodes.status,
      isStandingBy: this.#standby !== undefined,
      isResetting: this.#isResetting,
      group: this.#pump?.group,
      drive: this.#pump?.readings,
    };
  }

  /** Resolves once the world follows the controls. */
  async arm(given: DriveRequest): Promise<void> {
    if (this.status.phase !== 'disarmed') throw declined('Driving is already armed');
    requireUsable(given);
    if (this.#isResetting) throw declined('The world is still being reset');
    const request = { ...given, mapping: structuredClone(given.mapping) };
    const asking = (this.#asking = deferred<DatedSample>());
    const cancelTimer = this.#clock.after(OLDEST_INPUT_MS, () => asking.reject(cannotArm('stale-input')));
    let armed: Promise<void>;
    try {
      const askedNs = this.#clock.nowNs();
      request.sample().then(
        (sample) => asking.resolve({ sample, askedNs }),
        () => asking.reject(cannotArm('window-lost')),
      );
      const input = await asking.promise;
      if (this.#asking !== asking) throw cannotArm('operator');
      armed = this.#start(request, input);
    } finally {
      cancelTimer();
      if (this.#asking === asking) this.#asking = undefined;
      this.#onChange?.();
    }
    return armed;
  }

  /** From here until it disarms, `operator` may work the screen. */
  armScreen(controls: Controls, embodiment: string, operator: object): void {
    if (this.status.phase !== 'disarmed') throw declined('Driving is already armed');
    const control = new ScreenControl(controls, embodiment, this.#clock, {
      onStopped: (cause) => {
        this.#screen = undefined;
        this.#noteStop(cause);
        this.#journal.event({ event: 'disarmed', embodiment, cause });
        this.#onChange?.();
      },
      onProblem: (problem) => {
        if (problem === this.#last.problem) return;
        this.#last = { ...this.#last, problem };
        this.#onChange?.();
      },
    });
    this.#cancelExpiry?.();
    this.#last = {};
    this.#screen = { control, operator };
    this.#follow(controls);
    this.#journal.event({ event: 'armed', embodiment, type: 'screen input' });
    this.#onChange?.();
  }

  /** Input that was on its way at a stop is dropped. */
  screenInput(input: ScreenInput, operator: object): void {
    if (this.#screen?.operator === operator) this.#screen.control.take(input);
  }

  disarm(cause: DisarmCause = 'operator'): void {
    this.#asking?.reject(cannotArm(cause));
    this.#asking = undefined;
    this.#standby?.end();
    this.#pump?.stop(cause);
    this.#screen?.control.stop(cause);
  }

  /** A mark that does not apply, such as a second `start`, is ignored. An episode outlasts a disarming. */
  markEpisode(mark: EpisodeMark | 'redo', controls: Controls): void {
    this.#follow(controls);
    this.#episodes.mark(mark);
  }

  /** Makes the count of saved episodes that of the episode list. */
  relabelEpisodes(labels: Labels): void {
    this.#episodes.relabel(labels);
    this.#onChange?.();
  }

  /** Shows and records a failure that nobody is waiting for. */
  report(problem: Problem): void {
    this.#journal.notice(problem);
    this.#last = { ...this.#last, problem };
    this.#onChange?.();
  }

  /** Call it before the source's recording closes. */
  close(): void {
    this.disarm();
    this.#episodes.mark('interrupted');
    this.#cancelExpiry?.();
  }

  #noteStop(cause: StopCause, problem?: Problem): void {
    const { isFault } = STOP_CAUSES[cause];
    this.#last = { cause, problem, isStopCurrent: isFault };
    if (!isFault || PASSES_WITH[cause]) return;
    this.#cancelExpiry = this.#clock.after(STOP_SHOWN_MS, () => {
      this.#last = { ...this.#last, isStopCurrent: undefined };
      this.#onChange?.();
    });
  }

  #standBy(request: DriveRequest, cause: StopCause): void {
    this.#standby = new Standby(request, this.#clock, {
      onStep: (step) => this.#onStep(step, request),
      onEnded: () => {
        this.#standby = undefined;
        this.#onChange?.();
      },
    });
    if (cause === 'world-reset') this.#standby.noteReset();
  }

  #onStep(step: LoopStep, request: DriveRequest): void {
    this.#takeStep(step, request).catch((error: unknown) => {
      this.#last = { ...this.#last, problem: toProblem(error) };
      this.#onChange?.();
    });
  }

  async #takeStep(step: LoopStep, request: DriveRequest): Promise<void> {
    if (step === 'reset') return this.#reset(request);
    if (step === 'start' && this.#standby) {
      if (!this.#standby.isSeenSinceReset)
        throw declined('The world has not been seen since its reset', { advice: 'Press again.' });
      // It is the same arming as on screen, with every check of that.
      await this.arm(request);
    }
    this.#episodes.mark(step);
  }

  /** The machine gets its neutral and its cancel first, and stays disarmed afterwards. */
  async #reset({ controls, reset }: DriveRequest): Promise<void> {
    if (this.#isResetting || this.status.phase === 'arming') return;
    if (this.#episodes.isOpen)
      throw declined('An episode is being recorded', { advice: 'Save or discard it first.' });
    if (!reset || !controls.terms.granted.admin?.includes('reset'))
      throw declined('This session does not hold the reset grant', {
        advice: 'Ask for it as you take control.',
      });
    this.#isResetting = true;
    this.#pump?.stop('world-reset');
    this.#last = { cause: 'world-reset' };
    this.#onChange?.();
    try {
      await reset();
    } finally {
      this.#isResetting = false;
      this.#standby?.noteReset();
      this.#onChange?.();
    }
  }

  /** Neither an episode nor a stop outlasts the session's control. */
  #follow(controls: Controls): void {
    if (this.#followed.has(controls)) return;
    this.#followed.add(controls);
    controls.watch((news) => {
      if (endsControl(news) || isEvent(news, 'world_resetting')) this.#episodes.mark('interrupted');
      const { cause, isStopCurrent } = this.#last;
      if (!cause || !isStopCurrent) return;
      if (!endsControl(news) && news.kind !== 'submitted' && !PASSES_WITH[cause]?.(news)) return;
      this.#last = { cause };
      this.#onChange?.();
    });
  }

  #start(request: DriveRequest, input: DatedSample): Promise<void> {
    const { mapping, controls } = request;
    const { embodiment, type } = mapping;
    if (!isCentred(mapping, input.sample, controls.terms.manifest))
      throw declined('The controls are not centred', {
        advice: 'Let go of them. If a stick drifts, widen its dead zone.',
      });
    const armed = deferred();
    let wasArmed = false;
    const pump = new Pump(request, input, this.#clock, {
      onArmed: () => {
        wasArmed = true;
        this.#journal.event({ event: 'armed', embodiment, type });
        armed.resolve();
        this.#onChange?.();
      },
      onStopped: (cause, problem) => {
        this.#pump = undefined;
        this.#noteStop(cause, problem);
        if (wasArmed) this.#journal.event({ event: 'disarmed', embodiment, cause });
        if (STANDBY_CAUSES.includes(cause)) this.#standBy(request, cause);
        armed.reject(problem ? new ProblemError(problem) : cannotArm(cause));
        this.#onChange?.();
      },
      onProblem: (problem: Problem) => {
        this.#last = { ...this.#last, problem };
        this.#onChange?.();
      },
      onStep: (step) => this.#onStep(step, request),
      onGroup: () => this.#onChange?.(),
    });
    if (pump.hazard) throw cannotArm(pump.hazard);
    this.#standby?.end();
    this.#cancelExpiry?.();
    this.#last = {};
    this.#asking = undefined;
    this.#pump = pump;
    this.#follow(controls);
    pump.start();
    return armed.promise;
  }
}
