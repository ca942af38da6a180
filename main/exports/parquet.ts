// Two tables with a part for each session. No column depends on the world, so any parts read as one table.
import { hash } from 'node:crypto';
import { join } from 'node:path';
import { hasEnded, type ActionView } from '#shared/api/queries.ts';
import { reasonOf } from '#shared/model/outcome.ts';
import type { SessionFold } from '#shared/model/session-fold.ts';
import { overlapping } from '#shared/model/session-owners.ts';
import { ProblemError } from '#shared/problem.ts';
import type { RecordOf } from '#shared/records.ts';
import { decodeRecord } from '../store/entry-codec.ts';
import { withSession } from '../store/one-session.ts';
import { basisFrames } from '../store/queries/basis.ts';
import { tickPlace } from '../store/queries/steps.ts';
import type { Source } from '../store/source.ts';
import { mergeByTime } from '../store/store.ts';
import type { Exporter, ExportRun } from './export-run.ts';
import { jsonObject, Observations } from './observations.ts';
import { ParquetTable, type Row } from './parquet-table.ts';

const COMMON = {
  session_id: 'text',
  world: 'text',
  ts_mono_ns: 'integer',
  wall_time: 'instant',
  tick: 'integer',
  task: 'text',
  controller: 'text',
  embodiment: 'text',
  observations: 'text',
  ages_ns: 'text',
  clamped: 'flag',
} as const;

const ACTIONS = {
  ...COMMON,
  action_id: 'text',
  type: 'text',
  params: 'text',
  basis_ts_mono_ns: 'integer',
  standings: 'text',
  state: 'text',
  reason: 'text',
  ended_ts_mono_ns: 'integer',
  progress: 'real',
} as const;

const STEPS = {
  ...COMMON,
  step: 'integer',
  kind: 'text',
  channel: 'text',
  setpoint: 'text',
  action_ids: 'text',
  episode: 'integer',
  success: 'flag',
  intervention: 'flag',
} as const;

type Seen = { channel: string; record: RecordOf<'frame'> }[];

/** One session's rows. */
class Part {
  readonly #run: ExportRun;
  readonly #source: Source;
  readonly #session: SessionFold;
  readonly #observations: Observations;
  readonly #fromNs: number;
  readonly #toNs: number;
  readonly #actions: ActionView[];

  constructor(run: ExportRun, source: Source, session: SessionFold, observations: Observations) {
    [this.#run, this.#source, this.#session, this.#observations] = [run, source, session, observations];
    this.#fromNs = Math.max(run.range.fromNs, session.facts.openedNs);
    this.#toNs = Math.min(run.range.toNs, session.lastNs);
    this.#actions = source.fold.actions
      .viewsDuring(this.#fromNs, this.#toNs, source.endNs)
      .filter(({ sessionId }) => sessionId === session.id);
  }

  /** A session's id is a world's text, so only harmless characters of it reach a path. Its episodes may come as clips. */
  get fileName(): string {
    const { id, clockAnchor } = this.#session.facts;
    const digest = hash(
      'sha256',
      JSON.stringify([this.#world, id, clockAnchor ?? this.#run.subject.evidenceId]),
    );
    return `session-${id.replace(/[^\w-]/g, '_').slice(0, 60)}-${digest.slice(0, 8)}${this.#rangeSuffix}.parquet`;
  }

  get title(): string {
    return `${this.#rangeSuffix ? 'this range of ' : ''}session ${this.#session.id}`;
  }

  /** Empty for a whole session, so that a range never takes the place of the whole. */
  get #rangeSuffix(): string {
    const { facts, lastNs, isOpen } = this.#session;
    const endsEarly = this.#toNs < lastNs || (isOpen && this.#source.store.header.toNs !== undefined);
    return (
      (this.#fromNs > facts.openedNs ? `-from-${this.#fromNs}` : '') + (endsEarly ? `-to-${this.#toNs}` : '')
    );
  }

  *actions(): Generator<{ timeNs: number; row: Row<typeof ACTIONS> }> {
    for (const action of this.#actions.filter(({ submittedNs }) => submittedNs >= this.#fromNs)) {
      const { submittedNs, submit, latest, progress, clamped } = action;
      const basis = basisFrames(this.#source, action);
      const common = this.#common(submittedNs, basis);
      const row = {
        ...common,
        embodiment: submit.embodiment_id ?? common.embodiment,
        clamped,
        action_id: submit.action_id,
        type: submit.type,
        params: JSON.stringify(submit.params),
        basis_ts_mono_ns: submit.basis_ts_mono_ns,
        standings: JSON.stringify(
          Object.fromEntries(basis.map(({ channel, standing }) => [channel, standing])),
        ),
        state: latest.state,
        reason: reasonOf(action),
        ended_ts_mono_ns: hasEnded(latest) ? this.#session.clock.readingAt(latest.timeNs) : undefined,
        progress,
      };
      yield { timeNs: submittedNs, row };
    }
  }

  *steps(): Generator<{ timeNs: number; row: Row<typeof STEPS> }> {
    const { operator, actions } = this.#source.fold;
    let step = 0;
    let open: ActionView[] = [];
    let next = 0;
    for (const { timeNs, ...what } of mergeByTime([this.#ticks(), ...this.#setpoints()])) {
      for (let action; (action = this.#actions[next]) && action.submittedNs <= timeNs; next++)
        open.push(action);
      open = open.filter(({ latest }) => !hasEnded(latest) || latest.timeNs > timeNs);
      const episode = operator.savedEpisodeAt(timeNs);
      const row = {
        ...this.#common(timeNs, this.#seenAt(timeNs)),
        clamped: open.some(({ clamped, submittedNs }) =>
          what.seq === undefined ? clamped : actions.wasClampedAround(submittedNs, what.seq),
        ),
        episode: episode?.number,
        success: episode && episode.ending === 'success',
        intervention: operator.isDrivenAt(timeNs),
        step: step++,
        kind: what.channel === undefined ? 'tick' : 'setpoint',
        channel: what.channel,
        setpoint: what.setpoint,
        action_ids: JSON.stringify(open.map(({ submit }) => submit.action_id)),
      };
      yield { timeNs, row };
    }
  }

  get #world(): string | undefined {
    return this.#source.fold.manifests.at(this.#session.facts.openedNs)?.manifest.world.name;
  }

  *#ticks(): Generator<{ timeNs: number; channel?: string; setpoint?: string; seq?: number }> {
    const session = this.#session;
    for (let row = 0; session.facts.mode === 'lockstep' && row < session.ticks.length; row++) {
      const timeNs = tickPlace(this.#source, session, row)?.timeNs ?? -1;
      if (timeNs >= this.#fromNs && timeNs <= this.#toNs) yield { timeNs };
    }
  }

  #setpoints() {
    const [fromNs, toNs, observations] = [this.#fromNs, this.#toNs, this.#observations];
    return this.#source.store.channels.map(function* ({ channel, track }) {
      for (const record of track.read(track.countUpTo(fromNs - 1), track.countUpTo(toNs))) {
        if (record.kind !== 'frame' || record.author === 'world') return;
        yield {
          timeNs: record.timeNs,
          channel,
          setpoint: observations.text(channel, record),
          seq: record.frame.seq,
        };
      }
    });
  }

  #seenAt(timeNs: number): Seen {
    const { store } = this.#source;
    return store.channels.flatMap(({ channel, track }) => {
      const raw = store.latestRaw(track.topic, timeNs);
      const record = raw && raw.timeNs > this.#session.facts.openedNs ? decodeRecord(raw) : undefined;
      return record?.kind === 'frame' && record.author === 'world' ? [{ channel, record }] : [];
    });
  }

  #common(timeNs: number, seen: Seen): Omit<Row<typeof COMMON>, 'clamped'> {
    const { epochNs } = this.#run;
    const session = this.#session;
    const { task, agent, embodiments = [] } = session.factsAt(timeNs) ?? {};
    const clockNs = session.clock.readingAt(timeNs);
    const ages = seen.map(
      ({ channel, record }) =>
        [channel, clockNs && Math.max(0, Math.round(clockNs - record.frame.ts_mono_ns))] as const,
    );
    return {
      session_id: session.id,
      world: this.#world,
      ts_mono_ns: clockNs,
      wall_time: epochNs > 0n ? Number(epochNs / 1_000_000n) + timeNs / 1e6 : undefined,
      tick: session.tickAt(timeNs),
      task,
      controller: embodiments.length > 0 ? agent : undefined,
      embodiment: embodiments.length === 1 ? embodiments[0] : undefined,
      observations: jsonObject(
        seen.map(({ channel, record }) => [channel, this.#observations.text(channel, record)]),
      ),
      ages_ns: JSON.stringify(Object.fromEntries(ages)),
    };
  }
}

async function writePart(run: ExportRun, part: Part, folder: string): Promise<void> {
  run.parts.set(part.fileName, part.title);
  const actions = new ParquetTable(join(folder, 'actions', part.fileName), ACTIONS);
  for (const { row } of part.actions()) {
    await actions.add(row);
    await run.reach(run.range.fromNs);
  }
  await actions.finish();

  const steps = new ParquetTable(join(folder, 'steps', part.fileName), STEPS);
  for (const { timeNs, row } of part.steps()) {
    await steps.add(row);
    await run.reach(timeNs);
  }
  await steps.finish();
}

export const writeParquet: Exporter = async (run, folder) => {
  const all = run.source.fold.sessions.upTo(run.range.toNs);
  const sessions = all.filter(({ lastNs }) => lastNs >= run.range.fromNs);
  if (sessions.length === 0)
    throw new ProblemError({ kind: 'invalid-input', title: 'There is no session in that range' });
  const observations = new Observations(run, folder);
  const mixed = overlapping(all);
  for (const session of sessions) {
    // A channel's track holds every session's frames, so one that ran beside another is read from its own copy.
    await withSession(run.source, mixed.includes(session) ? session : undefined, run.signal, (source) => {
      const own = source === run.source ? session : (source.fold.sessions.at() ?? session);
      return writePart(run, new Part(run, source, own, observations), folder);
    });
  }
};
