import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame } from '#shared/awp/frames.ts';
import { readMessage } from '#shared/awp/json-rpc.ts';
import { conforms } from '#shared/awp/validation.ts';
import { textTask } from '#shared/awp/choices.ts';
import { textAt } from '#shared/base/json.ts';
import { ProblemError } from '#shared/base/problem.ts';
import type { Entry } from '#shared/data/records.ts';
import { Link } from '../../awp/link/link.ts';
import { nextChore, readScene, ROBOT_ID, rush, type Plan } from './chores.ts';

export interface WorldAccess {
  url: string;
  token?: string;
}

const TASK =
  'Keep the racks in order: move crates between free shelf slots, and stay clear of the other robot.';
const LOOP_MS = 100;
/** It decides on the scene alone. The others give whoever taps it a picture, a pose to plot and frames to place. */
const RATES_HZ = { scene: 5, 'awp.tf': 15, [`${ROBOT_ID}.proprio`]: 10, [`${ROBOT_ID}.camera`]: 12 };
/** One of Depot's advances is 50 ms, so this is real time. */
const TICKS_PER_SECOND = 20;
const CHORES_BETWEEN_REQUESTS = { approved: 4, otherwise: 6 };
/** How long it waits after a chore that was refused, failed or cancelled by someone else. */
const SETBACK_MS = 1000;

/** One session of the demo agent, from binding its robot until it loses it or is told to stop. */
export class Shift {
  readonly #link: Link;
  /** The newest scene. It is dropped when a chore ends, since it may predate the outcome. */
  #scene: Frame | undefined;
  #sceneId: number | undefined;
  #hasRobot = true;
  #choresUntilRequest = 0;
  readonly #running = new Set<string>();
  #fault: { error: unknown } | undefined;

  constructor({ url, token }: WorldAccess) {
    this.#link = new Link({
      address: { url },
      token,
      name: 'Demo agent',
      record: (entry) => this.#observe(entry),
    });
  }

  async work(stop: AbortSignal): Promise<void> {
    const link = this.#link;
    try {
      const { time_models, observation_channels } = await link.connect();
      const mode = time_models.includes('streaming') ? 'streaming' : 'lockstep';
      await link.open({
        mode,
        embodiments: [ROBOT_ID],
        subscribe: Object.entries(RATES_HZ)
          .filter(([channel]) => observation_channels.some(({ id }) => id === channel))
          .map(([channel, rate_hz]) => (mode === 'streaming' ? { channel, rate_hz } : { channel })),
        task: textTask(TASK),
      });
      while (!stop.aborted && this.#hasRobot && ['open', 'resuming'].includes(link.status.phase)) {
        if (this.#fault) throw this.#fault.error;
        link.renewLease();
        if (link.status.phase === 'open') this.#decide(mode === 'lockstep');
        await sleep(LOOP_MS);
      }
    } finally {
      await link.close();
    }
  }

  #observe(entry: Entry): void {
    if (entry.kind === 'frame' && entry.frame.channel_id === this.#sceneId) this.#scene = entry.frame;
    if (entry.kind !== 'message' || !/embodiment_transferred|granted/.test(entry.text)) return;
    const message = readMessage(entry.text);
    if (message.type === 'result' && conforms('session-ready', message.result))
      this.#sceneId = message.result.granted.channels.find(({ channel }) => channel === 'scene')?.channel_id;
    if (textAt(message, 'params', 'event') === 'embodiment_transferred') this.#hasRobot = false;
  }

  /** A request for approval holds nothing up, so the agent works on whether or not anybody answers. */
  #decide(isLockstep: boolean): void {
    if (isLockstep) this.#startOnce('ticking', () => this.#link.advance({ rateHz: TICKS_PER_SECOND }));
    const frame = this.#scene;
    if (!frame) return;
    if (this.#choresUntilRequest <= 0) this.#startOnce('request', () => this.#askToRush(frame));
    this.#startOnce('chore', () => this.#doChore(frame));
  }

  /** Starts a piece of work unless the last one of that name is still going. */
  #startOnce(name: string, work: () => Promise<void>): void {
    if (this.#running.has(name)) return;
    this.#running.add(name);
    void work()
      .catch(async (error: unknown) => {
        if (error instanceof ProblemError) await sleep(SETBACK_MS, undefined, { ref: false });
        else this.#fault = { error };
      })
      .finally(() => this.#running.delete(name));
  }

  async #doChore(frame: Frame): Promise<void> {
    const chore = nextChore(readScene(frame.payload));
    if (chore && (await this.#perform(chore, frame))) this.#choresUntilRequest--;
    else await sleep(SETBACK_MS, undefined, { ref: false });
    this.#scene = undefined;
  }

  async #askToRush(frame: Frame): Promise<void> {
    const wasDone = await this.#perform(rush(readScene(frame.payload)), frame);
    this.#choresUntilRequest = wasDone ? CHORES_BETWEEN_REQUESTS.approved : CHORES_BETWEEN_REQUESTS.otherwise;
  }

  /** Everything queues, so an approved rush runs between two chores and cuts neither short. */
  async #perform({ why, ...intent }: Plan, basis: Frame): Promise<boolean> {
    const id = await this.#link.submit({ ...intent, preempt: 'queue', basis_ts_mono_ns: basis.ts_mono_ns });
    this.#link.tellTap({ action_id: id, text: why });
    return (await this.#link.ended(id)).state === 'completed';
  }
}
