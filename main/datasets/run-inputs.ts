// What a dataset can read in a run: its channels, and the params of its actions as the channels `actions.TYPE`.
import { hasEnded } from '#shared/awp/action-reducer.ts';
import { findActionType } from '#shared/awp/manifest.ts';
import type { Embodiment, WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { numberAt } from '#shared/base/json.ts';
import { gripParam } from '#shared/control/teleop/gripper.ts';
import { INPUT_CHUNK } from '#shared/control/teleop/mapping.ts';
import type { Evaluator } from '#shared/expressions/evaluator.ts';
import type { ChannelFeed, Feed, Sample } from '#shared/expressions/feed.ts';
import { examplesOf } from '#shared/expressions/names.ts';
import { spellPath } from '#shared/expressions/spelling.ts';
import type { ActionStep, ActionView } from '#shared/model/action-view.ts';
import { ACTIONS_PREFIX, companionTopic } from '#shared/model/topics.ts';
import { countAtMost } from '#shared/tables/table.ts';
import { startPlotNs, type FileRun } from '../analysis/runs/file-runs.ts';
import { runEvaluator, runFeed } from '../analysis/runs/run-evaluator.ts';
import { inputSlots } from './input-slots.ts';

/** An action from when it took effect. */
export interface ActionSample extends Sample {
  end?: Pick<ActionStep, 'timeNs' | 'plotNs'>;
  isClamped?: boolean;
}

function sampleOf(run: FileRun, { submittedNs, submit, steps, latest, clamped }: ActionView): ActionSample[] {
  const began = steps.find(({ state }) => state === 'executing' || state === 'completed');
  if (!began) return [];
  const hasWaited = steps.some(({ state }) => state === 'queued' || state === 'pending_approval');
  const timeNs = hasWaited ? began.timeNs : submittedNs;
  const plotNs = hasWaited ? began.plotNs : startPlotNs(run, timeNs);
  const end = hasEnded(latest) ? latest : { timeNs: Infinity, plotNs: Infinity };
  return [{ timeNs, plotNs, clockNs: plotNs, json: submit.params, end, isClamped: clamped }];
}

function listFeed(samples: Sample[], schema: unknown): ChannelFeed {
  const countUpTo = (timeNs: number) => countAtMost(samples.length, (at) => samples[at]?.timeNs ?? 0, timeNs);
  return {
    ...{ schema, firstIndex: 0, length: samples.length, countUpTo },
    latestAt: (timeNs) => Math.max(0, countUpTo(timeNs) - 1),
    read: (from, to) => samples.slice(from, to),
  };
}

export class RunInputs {
  static readonly #known = new WeakMap<FileRun, RunInputs>();
  readonly run: FileRun;
  readonly manifest: WorldManifest | undefined;
  readonly evaluator: Evaluator;
  /** By type. */
  readonly actions = new Map<string, ActionSample[]>();
  /** The types that set a gripper's opening. Until the first, that is taken to be commanded as it was measured. */
  readonly grips: string[] = [];
  /** Expressions for their measured openings, where those come regularly. */
  readonly openings: string[] = [];
  /** Those that another session held for this one, as after a takeover. */
  readonly companions: Embodiment[];

  static of(run: FileRun): RunInputs {
    const inputs = RunInputs.#known.get(run) ?? new RunInputs(run);
    RunInputs.#known.set(run, inputs);
    return inputs;
  }

  private constructor(run: FileRun) {
    const [{ fold, store }, { fromNs, toNs }, channels] = [run.source, run.episode, runFeed(run)];
    this.run = run;
    const manifest = (this.manifest = fold.manifests.at(toNs)?.manifest);
    const isCopied = (id: string) => store.track(companionTopic(id)) !== undefined && channels.channel(id);
    this.companions = manifest?.embodiments.filter((each) => each.channels.some(isCopied)) ?? [];
    const copiedTypes = this.companions.flatMap(({ action_types }) => action_types);
    for (const type of new Set([...(run.session?.factsAt(toNs)?.actionTypes ?? []), ...copiedTypes]))
      this.#addGrip(type, channels);
    for (const type of new Set(copiedTypes)) {
      const copied = channels.channel(ACTIONS_PREFIX + type);
      for (const sample of copied?.read(copied.firstIndex, copied.length, true) ?? [])
        this.#add(type, sample);
    }
    const chunks: ActionView[] = [];
    for (const action of fold.actions.viewsDuring(fromNs, toNs, toNs)) {
      const { type } = action.submit;
      for (const sample of sampleOf(run, action))
        if (type === INPUT_CHUNK) chunks.push(action);
        else this.#add(type, sample);
    }
    const slots =
      manifest && run.session && chunks.length > 0
        ? inputSlots(run, run.session, manifest, chunks)
        : undefined;
    if (slots) this.actions.set(INPUT_CHUNK, slots.samples);
    const feeds = new Map<string, ChannelFeed>();
    for (const [type, samples] of this.actions) {
      const schema =
        type === INPUT_CHUNK ? slots?.schema : manifest && findActionType(manifest, type)?.params_schema;
      samples.sort((a, b) => a.timeNs - b.timeNs);
      feeds.set(ACTIONS_PREFIX + type, listFeed(samples, schema));
    }
    const declared = manifest?.action_schemas.map(({ type }) => ACTIONS_PREFIX + type) ?? [];
    this.evaluator = runEvaluator(run, {
      ...channels,
      channelIds: [...new Set([...channels.channelIds, ...declared, ...feeds.keys()])],
      channel: (id) => feeds.get(id) ?? channels.channel(id),
    });
  }

  #add(type: string, sample: ActionSample): void {
    if (!this.actions.get(type)?.push(sample)) this.actions.set(type, [sample]);
  }

  #addGrip(type: string, feed: Feed): void {
    const { manifest, run } = this;
    const key = manifest && gripParam(manifest, type)?.key;
    if (key === undefined) return;
    for (const { id, rate_hz } of manifest?.observation_channels ?? []) {
      const channel = feed.channel(id);
      const value = channel && numberAt(examplesOf(channel)[0], key);
      if (value === undefined) continue;
      const plotNs = startPlotNs(run);
      this.actions.set(type, [{ timeNs: 0, plotNs, clockNs: plotNs, json: { [key]: value } }]);
      this.grips.push(type);
      if (rate_hz || run.session?.facts.mode === 'lockstep') this.openings.push(spellPath(id, [key]));
      return;
    }
  }
}
