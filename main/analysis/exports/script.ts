// A script that does again what an agent did in one session.
import { writeFile } from 'node:fs/promises';
import { findChannel } from '#shared/awp/manifest.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { formatCount, formatTime } from '#shared/base/format.ts';
import { LIMITS, MIB } from '#shared/base/limits.ts';
import { declined } from '#shared/base/problem.ts';
import { SCRIPT_VERSION, type Script, type Step } from '#shared/control/script/format.ts';
import { holdsRedaction } from '#shared/data/redaction.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import { Evaluator } from '#shared/expressions/evaluator.ts';
import type { SessionFold } from '#shared/model/session-fold.ts';
import type { Source } from '../../recording/source.ts';
import { openingSeedOf } from '../queries/episodes.ts';
import { feedOf } from '../queries/feed.ts';
import { chooseSession, withSession } from '../queries/one-session.ts';
import type { Exporter, ExportRun } from './export-run.ts';
import { commandsIn, requestsIn } from './script-commands.ts';
import { StepWriter } from './script-steps.ts';

/** No step and no setpoint takes fewer bytes, which bounds the work before the script's size is known. */
const LEAST_ITEM_BYTES = 16;
const CHECK_EVERY = 4096;

const tooLarge = () =>
  declined('The script would be too large', {
    detail: `The limit is ${LIMITS.scriptBytes / MIB} MiB.`,
    advice: 'Choose a shorter range.',
  });

/** A range that begins just after a reset takes that in, since the reset is what makes it repeatable. */
function startOf(run: ExportRun, source: Source, session: SessionFold, fromNs: number): number {
  const { openedNs, ticks } = session;
  let reset = { timeNs: openedNs, repliedNs: openedNs };
  for (const request of requestsIn(source, { fromNs: openedNs, toNs: fromNs - 1 }))
    if (request.method === 'world.reset' && request.result !== undefined) reset = request;
  const hasActed = source.fold.actions.countAt(fromNs - 1) > source.fold.actions.countAt(reset.timeNs);
  const hasTicked = ticks.countUpTo('timeNs', fromNs) > ticks.countUpTo('timeNs', reset.repliedNs);
  // A clip does not hold what came before it.
  const isKnown = source.fromNs <= reset.timeNs;
  if (isKnown && !hasActed && !hasTicked) return reset.timeNs > openedNs ? reset.timeNs : fromNs;
  run.note(
    'The range begins in the middle of a run, and the script in whatever state the world is in, so it may not be the same run.',
  );
  return fromNs;
}

function outlineOf(
  source: Source,
  session: SessionFold,
  manifest: WorldManifest,
  { fromNs, toNs }: TimeRange,
): Omit<Script, 'steps'> {
  const {
    id,
    agent = 'an agent',
    mode,
    embodiments,
    channels,
    admin,
    task,
    isShadow,
  } = session.factsAt(fromNs) ?? session.facts;
  if (embodiments.length === 0)
    throw declined('An observer sends no actions, so there is no script to make', {
      detail: `Session ${id} holds no embodiment.`,
    });
  const did = isShadow ? 'would have done, in a shadow of' : 'did in';
  return {
    version: SCRIPT_VERSION,
    comment: `What ${agent} ${did} ${manifest.world.name}: session ${id}, ${formatTime(fromNs)} to ${formatTime(toNs)}.`,
    mode,
    ...(embodiments.length > 1 ? { embodiments } : { embodiment: embodiments[0] }),
    channels: channels
      .filter(({ channel }) => manifest.observation_channels.some((declared) => declared.id === channel))
      .map(({ channel, rate_hz }) =>
        rate_hz === null || rate_hz === findChannel(manifest, channel)?.rate_hz
          ? channel
          : { channel, rate_hz },
      ),
    admin: admin.length > 0 ? admin : undefined,
    seed: manifest.capabilities?.seed ? openingSeedOf(source, session) : undefined,
    task: task && manifest.capabilities?.task && !holdsRedaction(task) ? task : undefined,
  };
}

/** A step to a line, and a setpoint to a line, so that a person can edit it. */
function print(outline: Omit<Script, 'steps'>, steps: Step[]): string {
  const lineOf = (step: Step) => {
    if (!('setpoints' in step)) return JSON.stringify(step);
    const { setpoints, ...rest } = step;
    const items = setpoints.map((item) => `      ${JSON.stringify(item)}`).join(',\n');
    return `${JSON.stringify(rest).slice(0, -1)},"setpoints":[\n${items}\n    ]}`;
  };
  const members = Object.entries<unknown>(outline).flatMap(([key, value]) =>
    value === undefined ? [] : `  "${key}": ${JSON.stringify(value)},\n`,
  );
  return `{\n${members.join('')}  "steps": [\n${steps.map((step) => `    ${lineOf(step)}`).join(',\n')}\n  ]\n}\n`;
}

function noteOthers(
  run: ExportRun,
  { fold }: Source,
  session: SessionFold,
  { fromNs, toNs }: TimeRange,
): void {
  const events = [...fold.events.all.between(fromNs - 1, toNs)];
  const resets = events.filter(
    ({ event, detail }) => event === 'world_resetting' && detail?.initiator !== session.id,
  ).length;
  const { eStops } = fold.events.countsDuring({ fromNs, toNs });
  if (resets > 0)
    run.note(`Another session made ${formatCount(resets, 'reset')}, which the script does not.`);
  if (eStops > 0)
    run.note('The world was e-stopped, which no script can do. The script still expects what came of that.');
}

async function scriptOf(run: ExportRun, source: Source, session: SessionFold): Promise<string> {
  const manifest = source.fold.manifests.at(session.openedNs)?.manifest;
  if (!manifest) throw declined('The file does not hold its world’s manifest');
  const evaluator = new Evaluator(
    feedOf(source, () => {
      throw declined('A script cannot assert on the agent’s notes', {
        detail: 'It plays in the agent’s place, so there are none.',
      });
    }),
  );
  for (const text of run.assertions) evaluator.describe(text, { type: 'condition' });

  const fromNs = startOf(run, source, session, Math.max(run.range.fromNs, session.openedNs));
  const range = { fromNs, toNs: Math.min(run.range.toNs, session.lastNs) };
  const outline = outlineOf(source, session, manifest, range);
  const writer = new StepWriter(run, session, manifest, fromNs);
  const { steps } = writer;
  let count = 0;
  for (const command of commandsIn(source, range, manifest.command_channels?.map(({ id }) => id) ?? [])) {
    writer.take(command);
    if (++count % CHECK_EVERY > 0) continue;
    const items = steps.reduce((sum, step) => sum + ('setpoints' in step ? step.setpoints.length : 1), 0);
    if (items * LEAST_ITEM_BYTES > LIMITS.scriptBytes) throw tooLarge();
    await run.reach(command.timeNs);
  }
  writer.finish(range.toNs);
  noteOthers(run, source, session, range);
  return print(outline, [...steps, ...run.assertions.map((text) => ({ assert: text }))]);
}

export const writeScript: Exporter = async (run, path) => {
  const chosen = chooseSession(run.source, run.range, undefined);
  const text = await withSession(run.source, chosen, run.signal, (source) =>
    scriptOf(run, source, source.fold.sessions.at(chosen.openedNs) ?? chosen),
  );
  if (Buffer.byteLength(text) > LIMITS.scriptBytes) throw tooLarge();
  await writeFile(path, text);
};
