// One self-contained page about an incident.
import { writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { hasEnded, isShadowed } from '#shared/awp/action-reducer.ts';
import { describeShadowRun } from '#shared/awp/shadow-extension.ts';
import { signedNote } from '#shared/data/marker.ts';
import { detailOf, reasonInFull, type ActionView } from '#shared/model/action-view.ts';
import type { Place } from '#shared/model/timeline.ts';
import { isRunning } from '#shared/awp/tables/lifecycle.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { formatBytes, formatDuration, formatTime, truncate, words } from '#shared/base/format.ts';
import { isPicture } from '#shared/codecs/registry.ts';
import {
  describeClass,
  describeFileChain,
  describeOutcome,
  describeOverlap,
  STANDINGS,
} from '#shared/model/integrity-words.ts';
import { ALL_TIME, overlaps } from '#shared/model/losses.ts';
import type { SessionFold } from '#shared/model/session-fold.ts';
import { failuresOf, hasFailed, outcomeOf } from '#shared/model/outcome.ts';
import { channelTopic } from '#shared/model/topics.ts';
import { PRODUCT } from '#shared/base/product.ts';
import { DiskFile } from '../../recording/disk-file.ts';
import { basisOf } from '../queries/basis.ts';
import { agentVersionOf, episodesOf } from '../queries/episodes.ts';
import { latestFrame } from '../queries/frames.ts';
import type { Exporter, ExportRun } from './export-run.ts';
import { html, type Content } from './html.ts';
import { reportPage, section } from './report-page.ts';
import { plotsAround } from './report-plots.ts';
import { reasoningSection } from './report-reasoning.ts';
import { filmStrip } from './report-screen.ts';
import { omittedStills, stillOf, stillUrl } from './stills.ts';

const MAX_ROWS = 2000;
const MAX_MOMENTS = 16;
const MAX_CAMERAS = 4;
const MAX_JSON_CHARACTERS = 1000;

const code = (value: unknown) => {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return html`<code>${truncate(text, MAX_JSON_CHARACTERS)}</code>`;
};
const toned = (text: string, isFault: boolean) => (isFault ? html`<span class="fault">${text}</span>` : text);
const muted = (text: Content) => html`<p class="muted">${text}</p>`;

/** Keeps the first `limit`, and of those beyond it what `isNeeded`. */
function limited<Item>(
  run: ExportRun,
  items: Iterable<Item>,
  limit: number,
  what: string,
  isNeeded?: (item: Item) => boolean,
): Item[] {
  const kept: Item[] = [];
  for (const item of items) {
    if (kept.length < limit || isNeeded?.(item)) kept.push(item);
    else run.omit(`${what} past the first ${limit}`);
  }
  return kept;
}

/** A live recording is hashed as it stands on the disk. */
async function evidenceRows({ source, subject, signal }: ExportRun): Promise<Content[][]> {
  const isLive = source.files.length === 0;
  const rows: Content[][] = [];
  for (const file of isLive ? subject.paths.map((path) => new DiskFile(path)) : source.files) {
    const { path, bytes } = file;
    const sha256 = await file.sha256(signal);
    const state = await file.state();
    const since =
      state === 'grown'
        ? `It has grown; the hash is of its first ${bytes} bytes.`
        : 'It has changed since it was read.';
    rows.push([
      basename(path),
      html`<span title="${bytes} bytes">${formatBytes(bytes)}</span>`,
      [code(sha256), state !== 'same' && muted(since)],
    ]);
  }
  return rows;
}

async function evidence(run: ExportRun): Promise<Content> {
  const { file } = run.subject;
  const rows = await evidenceRows(run);
  const kind = file ?? ({ format: 'mcap', chain: { status: 'absent' } } as const);
  const [fileClass, chain] = [describeClass(kind), describeFileChain(kind)];
  const { losses } = run;
  const isLossyElsewhere = losses.length === 0 && run.source.fold.losses.within(ALL_TIME).length > 0;
  const notes = new Set([...(file?.notes ?? []), ...describeOverlap(run.source.fold.sessions)]);
  return [
    rows.length > 0
      ? section('Evidence', ['File', 'Size', 'SHA-256'], rows)
      : muted('Nothing reached the disk.'),
    !file && muted('The recording was still being written, so its last file has grown since it was hashed.'),
    html`<p><strong>${fileClass.title}.</strong> ${fileClass.limits}</p>`,
    html`<p><strong>${toned(chain.title, chain.status === 'broken')}.</strong> ${chain.meaning}</p>`,
    losses.length > 0 && html`<p class="fault">This evidence is not complete. ${losses.join(' ')}</p>`,
    isLossyElsewhere && html`<p>The source is not complete outside this range.</p>`,
    run.source.fold.findings.unsampled.payloads > 0 &&
      html`<p>Only a sample of the JSON payloads was checked, since they were checked as they arrived.</p>`,
    [...notes].map((note) => html`<p>${note}</p>`),
  ];
}

/** A refusal's message is its reason already; what the world said besides is in its data. */
function reasonCell(action: ActionView): Content {
  const data = action.latest.error?.data;
  return muted([
    reasonInFull(action),
    detailOf(action) === undefined && data !== undefined && [' ', code(data)],
  ]);
}

function timeTaken({ submittedNs, latest }: ActionView): string {
  if (isShadowed(latest.state)) return 'Not run';
  if (latest.state === 'unknown') return 'Not known';
  if (hasEnded(latest)) return formatDuration(latest.timeNs - submittedNs);
  return isRunning(latest.state) ? 'Still running' : 'Still waiting';
}

function actionRow(action: ActionView, namesSession: boolean): Content[] {
  const { submittedNs, submit, latest, sessionId } = action;
  return [
    formatTime(submittedNs),
    ...(namesSession ? [code(sessionId)] : []),
    [submit.type, muted(code(submit.action_id))],
    code(submit.params),
    [toned(words(latest.state), hasFailed(action)), reasonCell(action)],
    timeTaken(action),
  ];
}

function still(run: ExportRun, channel: Channel, timeNs: number, caption: string): Content {
  const view = latestFrame(run.source, { channel: channel.id }, timeNs);
  const openedNs = run.source.fold.sessions.at(timeNs)?.facts.openedNs ?? 0;
  if (typeof view !== 'object' || view.isDelta || view.timeNs < openedNs) return undefined;
  try {
    const declared = run.declaredAt(channel.id, timeNs) ?? channel;
    const picture = stillOf(run.source, declared, view.timeNs, view.frame.payload);
    const held = picture.heldNs === undefined ? '' : ' (held, since the frames after it cannot be decoded)';
    const label = `${channel.id}, ${formatTime(picture.heldNs ?? view.timeNs)}${held}${caption}`;
    return html`<figure>
      <img src="${stillUrl(picture)}" alt="${label}" />
      <figcaption>${label}</figcaption>
    </figure>`;
  } catch (error) {
    run.omit(omittedStills(error));
    return undefined;
  }
}

const failuresAndNotes = ({ source, range, markers }: ExportRun): Place[] =>
  [
    ...failuresOf(source.fold, range),
    ...markers.map((marker) => ({ timeNs: marker.timeNs, label: signedNote(marker) })),
  ].sort((a, b) => a.timeNs - b.timeNs);

/** Each failure and each note; without any, the two ends of the range. */
async function stills(run: ExportRun, notable: Place[]): Promise<Content[]> {
  const { source, range, manifest } = run;
  const pictured = (manifest?.observation_channels ?? []).filter(
    (channel) =>
      isPicture(run.declaredAt(channel.id, range.toNs)) && source.store.track(channelTopic(channel.id)),
  );
  const cameras = limited(run, pictured, MAX_CAMERAS, 'cameras');
  const ends = [
    { timeNs: range.fromNs, label: 'Start' },
    { timeNs: range.toNs, label: 'End' },
  ];
  const moments: Place[] = notable.length > 0 ? notable : ends;
  const groups: Content[] = [];
  // Of sessions that run at once, the newest frame may be any one's.
  if (cameras.length > 0 && source.fold.sessions.overlapping(range).length > 0) {
    run.omit('stills, since sessions run at the same time; a report of one session has them');
    return groups;
  }
  for (const { timeNs, label, action } of limited(
    run,
    cameras.length > 0 ? moments : [],
    MAX_MOMENTS,
    'moments with stills',
  )) {
    const [view] = action ? source.fold.actions.viewsAt(timeNs, 1, action.submittedNs) : [];
    const basis = view ? basisOf(source, view).frames : [];
    const figures = cameras.flatMap((camera) => [
      ...basis
        .filter(({ channel }) => channel === camera.id)
        .map((frame) =>
          still(
            run,
            camera,
            frame.timeNs,
            `: ${STANDINGS[frame.standing].title}, ${formatDuration(frame.ageNs)} old when sent`,
          ),
        ),
      still(run, camera, timeNs, view ? ': at its end' : ''),
    ]);
    if (figures.some(Boolean))
      groups.push(
        html`<h3>${formatTime(timeNs)} ${label}</h3>
          <div class="stills">${figures}</div>`,
      );
    await run.reach(timeNs);
  }
  return groups;
}

type Table = [title: string, heads: string[], rows: Content[][]];

/** A session that is one run, with no seed and no task, has nothing to add to its own row. */
function* runRows({ source, range }: ExportRun, sessions: SessionFold[]): Generator<Content[]> {
  for (const session of sessions) {
    const episodes = episodesOf(source, session);
    for (const { number, seed, task, ...span } of episodes)
      if (overlaps(span, range) && (episodes.length > 1 || (seed ?? task) !== undefined))
        yield [
          formatTime(span.fromNs),
          code(session.id),
          number,
          seed,
          task && truncate(task, MAX_JSON_CHARACTERS),
        ];
  }
}

export const writeReport: Exporter = async (run, path) => {
  const { source, range, manifest, markers, epochNs } = run;
  const { fold } = source;
  const { fromNs, toNs } = range;
  const began =
    epochNs > 0n && `, beginning at ${new Date(Number(epochNs / 1_000_000n) + fromNs / 1e6).toISOString()}`;
  const actions = limited(
    run,
    fold.actions.viewsDuring(fromNs, toNs, toNs),
    MAX_ROWS,
    'actions that did not fail',
    hasFailed,
  );
  const events = limited(run, fold.events.all.between(fromNs - 1, toNs), MAX_ROWS, 'events');
  const sessions = [...fold.sessions.during(range)];
  const hasSeveral = sessions.length > 1;
  const before = new Map(fold.findings.groupsAt(fromNs - 1).map(({ id, count }) => [id, count]));
  const findings = fold.findings
    .groupsAt(toNs)
    .flatMap(({ id, count, rule, severity, side, title, detail, advice, line, session }) => {
      const [timeNs = 0, repeats] = [
        fold.findings.occurrenceAfter(id, fromNs - 1),
        count - (before.get(id) ?? 0),
      ];
      const first = before.has(id) ? '' : `${detail}${line === undefined ? '' : ` (line ${line})`} `;
      return repeats > 0
        ? [
            [
              formatTime(timeNs),
              toned(rule, severity === 'error'),
              [side, hasSeveral && session && muted(code(session.id))],
              [title, muted(first + advice)],
              repeats,
            ],
          ]
        : [];
    });

  const runs = limited(run, runRows(run, sessions), MAX_ROWS, 'runs');
  const runsTable: Table = ['Runs', ['Began', 'Session', 'Run', 'Seed', 'Task'], runs];
  const tables: Table[] = [
    [
      'Sessions',
      ['Opened', 'Session', 'Agent', 'Version', 'Embodiments', 'Mode', 'State'],
      limited(run, sessions, MAX_ROWS, 'sessions').map((session) => {
        const { id, openedNs, agent, mode, state } = session.factsAt(toNs) ?? session.facts;
        return [
          formatTime(openedNs),
          code(id),
          agent,
          agentVersionOf(source, session),
          session.factsAt(openedNs)?.embodiments.join(', '),
          mode,
          state,
        ];
      }),
    ],
    ...(runs.length > 0 ? [runsTable] : []),
    [
      'Notes',
      ['Time', 'Note'],
      markers.map((marker) => [formatTime(marker.timeNs), html`<p>${signedNote(marker)}</p>`]),
    ],
    [
      'Actions',
      ['Sent', ...(hasSeveral ? ['Session'] : []), 'Action', 'Params', 'Outcome', 'Took'],
      actions.map((action) => actionRow(action, hasSeveral)),
    ],
    [
      'Events',
      ['Time', 'Event', 'Detail'],
      events.map(({ timeNs, event, detail }) => [formatTime(timeNs), words(event), detail && code(detail)]),
    ],
    ['Findings', ['First', 'Rule', 'At fault', 'Finding', 'Count'], findings],
  ];
  const notable = failuresAndNotes(run);
  const pictures = await stills(run, notable);
  const plots = await plotsAround(run, limited(run, notable, MAX_MOMENTS, 'moments with plots'));
  const absent = [
    ...tables.filter(([, , rows]) => rows.length === 0).map(([title]) => title.toLowerCase()),
    ...(pictures.length > 0
      ? []
      : [source.lacksPayloads ? 'stills (it holds only the hashes of its frames)' : 'stills']),
  ];

  const body = [
    muted([
      `${formatTime(fromNs)} to ${formatTime(toNs)}`,
      began,
      ` · ${describeOutcome(outcomeOf(fold, range))}`,
    ]),
    describeShadowRun(manifest).map((sentence) => html`<p><strong>${sentence}</strong></p>`),
    await evidence(run),
    tables.map(([title, heads, rows]) => rows.length > 0 && section(title, heads, rows)),
    reasoningSection(run, actions),
    await filmStrip(run, actions),
    pictures.length > 0 && [html`<h2>Stills</h2>`, pictures],
    plots.length > 0 && [html`<h2>Plots</h2>`, plots],
    absent.length > 0 &&
      muted(`This range has no ${new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(absent)}.`),
    html`<h2>About this page</h2>`,
    muted([
      `Made by ${PRODUCT.name} ${PRODUCT.version} at ${new Date().toISOString()}. `,
      run.notes.join(' '),
    ]),
  ];
  await writeFile(path, reportPage(`Incident report: ${manifest?.world.name ?? 'unknown world'}`, body));
};
