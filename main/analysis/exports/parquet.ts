// Tables with a part for each session. No column depends on the world, so any parts read as one table.
import { hash } from 'node:crypto';
import { join } from 'node:path';
import { hasEnded } from '#shared/awp/action-reducer.ts';
import { findActionType } from '#shared/awp/manifest.ts';
import { detailOf, reasonOf, type ActionView } from '#shared/model/action-view.ts';
import type { SessionFold } from '#shared/model/session-fold.ts';
import { mergeByTime } from '#shared/data/merge.ts';
import { ProblemError } from '#shared/base/problem.ts';
import type { RecordOf } from '#shared/data/records.ts';
import { countAtMost } from '#shared/tables/table.ts';
import { seenFrame } from '../../recording/frame-search.ts';
import { separateSessions } from '../queries/one-session.ts';
import { agentVersionOf, episodesOf, lastOldNsOf, type Episode } from '../queries/episodes.ts';
import { basisFrames } from '../queries/basis.ts';
import type { Source } from '../../recording/source.ts';
import { stepRuns, type Step } from './dataset-steps.ts';
import type { Exporter, ExportRun } from './export-run.ts';
import { jsonObject, Observations } from './observations.ts';
import { writeReasoningPart } from './parquet-reasoning.ts';
import { ParquetTable, type Row } from './parquet-table.ts';

const COMMON = {
  session_id: 'text',
  world: 'text',
  ts_mono_ns: 'integer',
  wall_time: 'instant',
  tick: 'integer',
  task: 'text',
  controller: 'text',
  agent_version: 'text',
  seed: 'integer',
  embodiment: 'text',
  observations: 'text',
  ages_ns: 'text',
  clamped: 'flag',
} as const;

const LABELS = { episode: 'integer', success: 'flag', intervention: 'flag', shadow: 'flag' } as const;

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
  detail: 'text',
  ...LABELS,
} as const;

const STEPS = {
  ...COMMON,
  step: 'integer',
  kind: 'text',
  channel: 'text',
  setpoint: 'text',
  action_ids: 'text',
  ...LABELS,
} as const;

const VIEWS_AT_ONCE = 100;

type Seen = { channel: string; record: RecordOf<'frame'> }[];

/** The one value that there is, apart from those that are not known. */
function only(values: (string | undefined)[]): string | undefined {
  const [first, second] = new Set(values.filter((value) => value !== undefined));
  return second === undefined ? first : undefined;
}

/** One session's rows. */
class Part {
  readonly #run: ExportRun;
  readonly #source: Source;
  readonly #session: SessionFold;
  readonly #observations: Observations;
  readonly #fromNs: number;
  readonly #toNs: number;
  readonly #agentVersion: string | undefined;
  readonly #episodes: Episode[];

  constructor(run: ExportRun, source: Source, session: SessionFold, observations: Observations) {
    [this.#run, this.#source, this.#session, this.#observations] = [run, source, session, observations];
    this.#fromNs = Math.max(run.range.fromNs, session.facts.openedNs);
    this.#toNs = Math.min(run.range.toNs, session.lastNs);
    [this.#agentVersion, this.#episodes] = [agentVersionOf(source, session), episodesOf(source, session)];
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
    const { clock } = this.#session;
    for (const action of this.#actions()) {
      if (action.submittedNs < this.#fromNs) continue;
      const { submittedNs, submit, steps, latest, progress, clamped } = action;
      const basis = this.#basisOf(action);
      const row = {
        ...this.#common(submittedNs, basis, steps[0]?.stampNs),
        embodiment: this.#embodimentOf(action),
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
        ended_ts_mono_ns: hasEnded(latest) ? (latest.stampNs ?? clock.readingAt(latest.timeNs)) : undefined,
        progress,
        detail: detailOf(action),
      };
      yield { timeNs: submittedNs, row };
    }
  }

  *steps(): Generator<{ timeNs: number; row: Row<typeof STEPS> }> {
    const range = { fromNs: this.#fromNs, toNs: this.#toNs };
    let number = 0;
    let open: ActionView[] = [];
    const actions = this.#actions();
    let next = actions.next();
    for (const step of mergeByTime(stepRuns(this.#source, this.#session, range, this.#actions()))) {
      const { timeNs, kind } = step;
      if (timeNs < range.fromNs || timeNs > range.toNs) continue;
      // A frame from before a reset that arrives after a fresh one turns the tick back for a moment.
      if (kind === 'tick' && timeNs <= lastOldNsOf(this.#episodeAt(timeNs) ?? {})) continue;
      if (kind === 'setpoint' && step.record.undelivered) {
        this.#run.omit('setpoints that were never delivered');
        continue;
      }
      for (; !next.done && next.value.submittedNs <= timeNs; next = actions.next()) open.push(next.value);
      open = open.filter(({ latest }) => !hasEnded(latest) || latest.timeNs > timeNs);
      const { stampNs, ...cells } = this.#cellsOf(step, open);
      const row = {
        ...this.#common(timeNs, this.#seenAt(timeNs), stampNs),
        ...cells,
        step: number++,
        kind,
        action_ids: JSON.stringify(open.map(({ submit }) => submit.action_id)),
      };
      yield { timeNs, row };
    }
  }

  *#actions(): Generator<ActionView> {
    for (const action of this.#source.fold.actions.viewsDuring(this.#fromNs, this.#toNs, this.#source.endNs))
      if (action.sessionOpenedNs === this.#session.openedNs) yield action;
  }

  #cellsOf(step: Step, open: ActionView[]) {
    const { actions, operator } = this.#source.fold;
    const { timeNs } = step;
    const driven = operator.isDrivenAt(timeNs) ? operator.drives.at(timeNs)?.embodiment : undefined;
    const moved = (movers: ActionView[]) =>
      only(movers.map((action) => this.#embodimentOf(action))) ?? driven ?? only(this.#heldAt(timeNs));
    const none = { channel: undefined, setpoint: undefined, stampNs: undefined };
    if (step.kind === 'tick')
      return { ...none, embodiment: moved(open), clamped: open.some(({ clamped }) => clamped) };
    if (step.kind === 'input') {
      const { action, slot } = step;
      return {
        ...none,
        setpoint: JSON.stringify(slot),
        embodiment: moved([action]),
        clamped: action.clamped,
      };
    }
    const { channel, record } = step;
    const manifest = this.#source.fold.manifests.at(timeNs)?.manifest;
    const fed = open.filter(
      ({ submit }) => manifest && findActionType(manifest, submit.type)?.command_channel === channel,
    );
    return {
      channel,
      setpoint: this.#observations.text(channel, record),
      stampNs: record.binding === 'logged' ? record.frame.ts_mono_ns : undefined,
      embodiment: moved(fed),
      clamped: open.some(({ submittedNs }) => actions.wasClampedAround(submittedNs, record.frame.seq)),
    };
  }

  #heldAt(timeNs: number): string[] {
    return this.#session.factsAt(timeNs)?.embodiments ?? [];
  }

  /** A submission need not name its embodiment where only one that the session holds offers its type. */
  #embodimentOf({ submit, submittedNs }: ActionView): string | undefined {
    const held = this.#heldAt(submittedNs);
    const offering = this.#source.fold.manifests
      .at(submittedNs)
      ?.manifest.embodiments.filter(
        ({ id, action_types }) => held.includes(id) && action_types.includes(submit.type),
      );
    return submit.embodiment_id ?? only(held) ?? only(offering?.map(({ id }) => id) ?? []);
  }

  /** A delta that an action cites cannot be decoded, so the keyframe before it stands in. */
  #basisOf(action: ActionView) {
    return basisFrames(this.#source, action).flatMap(({ channel, record, standing }) => {
      if (!this.#run.whyUnusable(channel, record)) return [{ channel, record, standing }];
      const held = seenFrame(this.#source, channel, this.#session.facts.openedNs, record.timeNs);
      return held
        ? [{ channel, record: held, standing: held.binding === 'logged' ? 'produced' : 'delivered' }]
        : [];
    });
  }

  get #world(): string | undefined {
    return this.#source.fold.manifests.at(this.#session.facts.openedNs)?.manifest.world.name;
  }

  #seenAt(timeNs: number): Seen {
    return this.#source.store.channels.flatMap(({ channel }) => {
      const record = seenFrame(this.#source, channel, this.#session.facts.openedNs, timeNs);
      return record ? [{ channel, record }] : [];
    });
  }

  #episodeAt(timeNs: number): Episode | undefined {
    const all = this.#episodes;
    return all[countAtMost(all.length, (at) => all[at]?.fromNs ?? Infinity, timeNs) - 1];
  }

  #common(timeNs: number, seen: Seen, stampNs: number | undefined) {
    const { epochNs } = this.#run;
    const session = this.#session;
    const { operator } = this.#source.fold;
    const { task, agent, embodiments = [] } = session.factsAt(timeNs) ?? {};
    const episode = operator.savedEpisodeAt(timeNs);
    const clockNs = stampNs ?? session.clock.readingAt(timeNs);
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
      agent_version: embodiments.length > 0 ? this.#agentVersion : undefined,
      seed: this.#episodeAt(timeNs)?.seed,
      observations: jsonObject(
        seen.map(({ channel, record }) => [channel, this.#observations.text(channel, record)]),
      ),
      ages_ns: JSON.stringify(Object.fromEntries(ages)),
      episode: episode?.number,
      success: episode && episode.ending === 'success',
      intervention: operator.isDrivenAt(timeNs),
      shadow: session.facts.isShadow === true,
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
  const { sessions } = run.source.fold;
  const rows = Array.from(sessions.spansDuring(run.range), ({ row }) => row);
  if (rows.length === 0)
    throw new ProblemError({ kind: 'invalid-input', title: 'There is no session in that range' });
  const observations = new Observations(run, folder);
  for await (const { source, session } of separateSessions(run.source, rows, VIEWS_AT_ONCE, run.signal)) {
    const part = new Part(run, source, session, observations);
    await writePart(run, part, folder);
    await writeReasoningPart(run, source, session, join(folder, 'reasoning', part.fileName));
  }
};
