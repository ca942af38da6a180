import Type, { Optional, type Static } from 'typebox';
import { hasEnded } from '#shared/awp/action-reducer.ts';
import { explainError } from '#shared/awp/errors.ts';
import { explainReason } from '#shared/awp/tables/lifecycle.ts';
import { toSeconds } from '#shared/awp/units.ts';
import { reasonOf, type ActionView } from '#shared/model/action-view.ts';
import { describeMismatches, describeSkipped } from '#shared/model/integrity-words.ts';
import { hasFailed } from '#shared/model/outcome.ts';
import { declined } from '#shared/base/problem.ts';
import { reportFinding } from '../../../analysis/finding-report.ts';
import { DETAIL_CHARACTERS } from '../action-log.ts';
import { fit, shorten } from '../fit.ts';
import { byName, exactly, integer, nullable, oneOf } from '../schema-parts.ts';
import { ActionReport, Mode, Notes, Phase, View } from '../shapes.ts';
import { allActions, load, unlisted, WHICH } from './loading.ts';
import { reasoning } from './reasoning.ts';
import { toMs, viewAt } from './view.ts';
import { defineTool, Name, READS, VIEW_INPUT } from './tool.ts';

const LISTED = 50;
const LISTED_CHANNELS = 128;
const PARAMS_CHARACTERS = 1000;

const PAGE = {
  offset: integer({ minimum: 0, default: 0, description: 'How many to skip.' }),
  limit: integer({ minimum: 1, maximum: LISTED, default: 20 }),
};

const RecordedAction = exactly({
  ...ActionReport.properties,
  session: Type.String(),
  params: Type.Unknown(),
  submitted_s: Type.Number(),
  basis_age_ms: Optional(
    Type.Number({ description: 'How old the frame that it cited was when it was sent.' }),
  ),
  steps: Type.Array(exactly({ state: Phase, time_s: Type.Number(), tick: Optional(Type.Number()) })),
});

function reportAction(action: ActionView): Static<typeof RecordedAction> {
  const { submit, latest, steps, basisAgeNs } = action;
  const [reason, refusal] = [reasonOf(action), latest.error && explainError(latest.error)];
  const detail = latest.detail ?? refusal?.detail;
  return {
    action_id: submit.action_id,
    type: submit.type,
    state: latest.state,
    finished: hasEnded(latest),
    progress: action.progress,
    reason,
    explanation: refusal ? `${refusal.title}.` : reason && explainReason(reason),
    detail: detail && shorten(detail, DETAIL_CHARACTERS),
    clamped: action.clamped || undefined,
    session: action.sessionId,
    params: fit(submit.params, PARAMS_CHARACTERS).value ?? null,
    submitted_s: toSeconds(action.submittedNs),
    basis_age_ms: basisAgeNs === undefined ? undefined : toMs(basisAgeNs),
    steps: steps
      .slice(-LISTED)
      .map(({ state, timeNs, tick }) => ({ state, time_s: toSeconds(timeNs), tick })),
  };
}

const listRecordings = defineTool({
  name: 'list_recordings',
  title: 'List recordings',
  description: 'The recordings and logs that the user named.',
  annotations: READS,
  input: exactly({}),
  output: exactly({ recordings: Type.Array(exactly({ name: Type.String() })) }),
  run: (_, { catalogue }) => ({ recordings: catalogue.recordings.map(({ name }) => ({ name })) }),
});

const summary = defineTool({
  name: 'recording_summary',
  title: 'Summarize a recording',
  description:
    'What a recording holds, whether it is whole, and what went wrong in it and when. Start here to explain a failure.',
  annotations: READS,
  input: exactly(WHICH),
  output: exactly({
    recording: Type.String(),
    format: Type.String(),
    complete: Type.Boolean(),
    world: nullable(Type.String()),
    started_at: nullable(Type.String()),
    from_s: Type.Number(),
    to_s: Type.Number(),
    has_payloads: Type.Boolean({ description: 'False for a log that has only the hashes of frames.' }),
    chain: exactly(
      { status: Type.String(), line: Optional(Type.Number()) },
      { description: 'An audit log’s hash chain.' },
    ),
    sessions: Type.Array(
      exactly({ id: Type.String(), agent: Optional(Type.String()), mode: Mode, state: Type.String() }),
    ),
    channels: Type.Array(
      exactly({
        name: Type.String(),
        modality: nullable(Type.String()),
        type: Optional(Type.String({ description: 'The message type of a ROS 2 or Foxglove topic.' })),
        frames: Type.Number(),
      }),
    ),
    actions: byName(Type.Number(), { description: 'How many ended in each state.' }),
    findings: exactly({ errors: Type.Number(), warnings: Type.Number() }),
    failure_count: Type.Number(),
    failures: Type.Array(
      exactly({ time_s: Type.Number(), what: Type.String(), action_id: Optional(Type.String()) }),
      { description: `The first ${LISTED} failed actions, e-stops, safe states and protocol errors.` },
    ),
    notes: Notes,
  }),
  async run(input, bridge) {
    const { name, subject, reader, ask } = await load(bridge, input);
    const whole = await reader.call((service) => service.summary(subject));
    const findings = await ask('findings', {}, 'live');
    const errors = findings.filter(({ severity }) => severity === 'error').length;
    const actions: Record<string, number> = {};
    for (const { state } of whole.actions) actions[state] = (actions[state] ?? 0) + 1;
    const { format, complete, world, started_at, from_s, to_s, has_payloads, chain, skipped_lines } = whole;
    return {
      recording: name,
      ...{ format, complete, world, started_at, from_s, to_s, has_payloads },
      chain: { status: chain.status, line: chain.line },
      sessions: whole.sessions
        .slice(0, LISTED)
        .map(({ id, agent, mode, state }) => ({ id, agent, mode, state })),
      channels: whole.channels
        .slice(0, LISTED_CHANNELS)
        .map(({ name: id, type, modality, frames }) => ({ name: id, modality, type, frames })),
      actions,
      findings: { errors, warnings: findings.length - errors },
      failure_count: whole.failures.length,
      failures: whole.failures.slice(0, LISTED).map(({ timeNs, label, action }) => ({
        time_s: toSeconds(timeNs),
        what: shorten(label, DETAIL_CHARACTERS),
        action_id: action?.id,
      })),
      notes: [
        ...unlisted(whole.sessions.length, LISTED, 'sessions'),
        ...unlisted(whole.channels.length, LISTED_CHANNELS, 'channels'),
        ...describeMismatches(whole.payloads.mismatched_lines),
        ...describeSkipped(skipped_lines),
        ...((await ask('extent', {}, 'live')).hasReasoning
          ? ['It has the agent’s reasoning: call recording_reasoning for an action.']
          : []),
        ...whole.losses,
        ...whole.notes,
      ],
    };
  },
});

const findings = defineTool({
  name: 'recording_findings',
  title: 'A recording’s findings',
  description:
    'Where the agent, the world or the log broke the protocol’s rules, in order of first occurrence.',
  annotations: READS,
  input: exactly({ ...WHICH, ...PAGE }),
  output: exactly({
    total: Type.Number(),
    findings: Type.Array(
      exactly({
        rule: Type.String({ description: 'The requirement, such as AWP-LIF-001.' }),
        severity: oneOf(['error', 'warning']),
        side: oneOf(['agent', 'world', 'log']),
        title: Type.String(),
        message: Type.String(),
        advice: Type.String(),
        line: Optional(Type.Number()),
        time_s: Type.Number(),
        count: Type.Number(),
        session: Optional(Type.String()),
      }),
    ),
  }),
  async run({ offset, limit, ...which }, bridge) {
    const { ask, reader, subject } = await load(bridge, which);
    await reader.call((service) => service.requireAwp(subject));
    const groups = await ask('findings', {}, 'live');
    const page = groups.slice(offset, offset + limit);
    return {
      total: groups.length,
      findings: page.map((group) =>
        reportFinding({ ...group, detail: shorten(group.detail, DETAIL_CHARACTERS) }),
      ),
    };
  },
});

const actions = defineTool({
  name: 'recording_actions',
  title: 'A recording’s actions',
  description:
    'The actions of a recording, oldest first, each with its params, its lifecycle and why it ended.',
  annotations: READS,
  input: exactly({
    ...WHICH,
    only_failed: Type.Boolean({ default: false, description: 'Only those that failed or were rejected.' }),
    action_id: Optional(Name),
    ...PAGE,
  }),
  output: exactly({ total: Type.Number(), actions: Type.Array(RecordedAction) }),
  async run({ only_failed, action_id, offset, limit, ...which }, bridge) {
    const { ask } = await load(bridge, which);
    const matching = (await allActions(ask))
      .filter((action) => !only_failed || hasFailed(action))
      .filter(({ submit }) => action_id === undefined || submit.action_id === action_id);
    return { total: matching.length, actions: matching.slice(offset, offset + limit).map(reportAction) };
  },
});

const view = defineTool({
  name: 'recording_view',
  title: 'A recording at a time',
  description:
    'What observe would have shown at a time in a recording: a picture, state and events with their age, and the actions under way.',
  annotations: READS,
  input: exactly({
    ...WHICH,
    time_s: Type.Number({ minimum: 0, description: 'Seconds, as the other recording tools give them.' }),
    ...VIEW_INPUT,
  }),
  output: exactly({
    time_s: Type.Number(),
    session: Optional(Type.String()),
    ...View.properties,
    unfinished_actions: Type.Array(RecordedAction),
  }),
  async run(input, bridge, call) {
    const { ask, reader, subject } = await load(bridge, input);
    await reader.call((service) => service.requireOneRun(subject));
    const { fromNs, toNs } = await ask('extent', {}, 'live');
    const atNs = Math.round(input.time_s * 1e9);
    if (atNs < fromNs || atNs > toNs)
      throw declined('That time is outside the recording', {
        advice: `It runs from ${toSeconds(fromNs)} to ${toSeconds(toNs)} s.`,
      });
    const result = await viewAt(ask, reader, atNs, input);
    result.pictures.forEach(call.attach);
    const unfinished = await ask('actions', { limit: LISTED, onlyOpen: true, withParams: true }, atNs);
    return {
      time_s: input.time_s,
      session: result.moment.session?.id,
      ...result.view,
      notes: [...result.view.notes, ...unlisted(unfinished.total, LISTED, 'unfinished actions')],
      unfinished_actions: unfinished.actions.map(reportAction),
    };
  },
});

export const RECORDING_TOOLS = [listRecordings, summary, findings, actions, reasoning, view];
