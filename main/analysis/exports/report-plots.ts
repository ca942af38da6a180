// The plots of an incident report, as SVG that needs no script.
import type { SignalRef, SignalView } from '#shared/api/queries.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { splitUnit, unitAt } from '#shared/awp/units.ts';
import { formatNumber, formatTime } from '#shared/base/format.ts';
import { toPointer } from '#shared/base/json.ts';
import { numberPaths } from '#shared/base/number-paths.ts';
import { mainKindOf, roleOf, tryDecodeValues } from '#shared/codecs/registry.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { Place } from '#shared/model/timeline.ts';
import { latestFrame } from '../queries/frames.ts';
import { Signals } from '../queries/signals.ts';
import type { ExportRun } from './export-run.ts';
import { html, type Content } from './html.ts';

const AROUND_NS = 5e9;
const MAX_PLOTS = 6;
const MAX_LINES = 8;
const SIZE = { width: 330, height: 130 };
const AREA = { left: 52, right: 324, top: 8, bottom: 110 };
const COLUMNS = 136;

/** A number, or the numbers of one vector. */
interface Field {
  title: string;
  unit?: string;
  lines: (SignalRef & { label: string })[];
}

function fieldsOf(run: ExportRun, channel: Channel, timeNs: number): Field[] {
  const view = latestFrame(run.source, { channel: channel.id }, timeNs);
  const fields = new Map<string, Field>();
  for (const keys of numberPaths(typeof view === 'object' && tryDecodeValues(channel, view.frame.payload))) {
    const last = keys.at(-1) ?? '';
    const isElement = /^(\d+|[xyzw])$/.test(last);
    const [own, unit] = [isElement ? keys.slice(0, -1) : keys, unitAt(keys)];
    const title = `${channel.id} ${own.map((key) => splitUnit(key).name).join('.')}${unit ? ` (${unit})` : ''}`;
    const field = fields.get(toPointer(own)) ?? { title, unit, lines: [] };
    fields.set(toPointer(own), field);
    field.lines.push({ channel: channel.id, path: toPointer(keys), label: isElement ? last : '' });
  }
  return [...fields.values()];
}

/** The robot's own state comes first, and in it what has a unit. */
function fieldsAt(run: ExportRun, timeNs: number): Field[] {
  const isOwnState = (channel: Channel) => Number(roleOf(channel) === 'proprioception');
  return (run.source.fold.manifests.at(timeNs)?.manifest.observation_channels ?? [])
    .filter((channel) => mainKindOf(channel) === 'values' && roleOf(channel) !== 'events')
    .filter(({ id }) => !id.startsWith('awp.'))
    .sort((a, b) => isOwnState(b) - isOwnState(a))
    .flatMap((channel) => fieldsOf(run, channel, timeNs).sort((a, b) => Number(!a.unit) - Number(!b.unit)));
}

/** The samples past each edge are dropped, since they may be outside the report's range. */
const pointsOf = ({ plotNs, values }: SignalView, { fromNs, toNs }: TimeRange) =>
  Array.from(plotNs, (timeNs, at) => ({ timeNs, value: values[at] ?? NaN })).filter(
    ({ timeNs }) => timeNs >= fromNs && timeNs <= toNs,
  );

function figure(field: Field, views: SignalView[], window: TimeRange, momentNs: number): Content {
  const lines = views.map((view) => pointsOf(view, window));
  const values = lines
    .flat()
    .map(({ value }) => value)
    .filter(Number.isFinite);
  if (values.length === 0) return undefined;
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const { left, right, top, bottom } = AREA;
  const x = (timeNs: number) =>
    (left + ((right - left) * (timeNs - window.fromNs)) / (window.toNs - window.fromNs)).toFixed(1);
  // Halved, so that the difference of the largest numbers is still one.
  const share = (value: number) => (most === least ? 0.5 : (value / 2 - least / 2) / (most / 2 - least / 2));
  const y = (value: number) => (bottom - (bottom - top) * share(value)).toFixed(1);
  const paths = lines.map((points, index) => {
    const steps = points.map(({ timeNs, value }, at) => {
      if (!Number.isFinite(value)) return '';
      // A step of no length shows a sample that stands alone.
      return Number.isFinite(points[at - 1]?.value)
        ? `L${x(timeNs)} ${y(value)}`
        : `M${x(timeNs)} ${y(value)}h0`;
    });
    return html`<path class="series-${index}" d="${steps.join('')}" />`;
  });
  const levels = [...new Set([least, most])].map(
    (value) =>
      html`<text x="${left - 5}" y="${y(value)}" dy="3" text-anchor="end"
        >${formatNumber(Number(value.toPrecision(3)))}</text
      >`,
  );
  const offset = (timeNs: number) =>
    `${timeNs > momentNs ? '+' : ''}${Number(((timeNs - momentNs) / 1e9).toFixed(2))} s`;
  const legend = field.lines
    .slice(0, views.length)
    .map(({ label }, index) => label && html` <b class="series-${index}">${label}</b>`);
  // prettier-ignore
  return html`<figure><svg viewBox="0 0 ${SIZE.width} ${SIZE.height}" role="img" aria-label="${field.title}">
<rect x="${left}" y="${top}" width="${right - left}" height="${bottom - top}"/>${levels}
<text x="${left}" y="${bottom + 14}">${offset(window.fromNs)}</text><text x="${right}" y="${bottom + 14}" text-anchor="end">${offset(window.toNs)}</text>
<line x1="${x(momentNs)}" x2="${x(momentNs)}" y1="${top}" y2="${bottom}"/>${paths}</svg>
<figcaption>${field.title}${legend}</figcaption></figure>`;
}

async function plotsAt(run: ExportRun, signals: Signals, timeNs: number): Promise<Content> {
  const { fromNs, toNs } = run.range;
  const plotNs = (atNs: number) => run.source.fold.momentAt(atNs).plotNs;
  const momentNs = plotNs(Math.min(timeNs, toNs));
  const window = {
    fromNs: Math.max(plotNs(fromNs), momentNs - AROUND_NS),
    toNs: Math.min(plotNs(toNs), momentNs + AROUND_NS),
  };
  if (window.toNs <= window.fromNs) return undefined;
  const all = fieldsAt(run, Math.min(toNs, timeNs + AROUND_NS));
  const fields = all.slice(0, MAX_PLOTS);
  const refs = fields.map(({ lines }) => lines.slice(0, MAX_LINES));
  const args = {
    signals: refs.flat(),
    spanNs: window.toNs - window.fromNs,
    toNs: window.toNs,
    columns: COLUMNS,
  };
  for (;;) {
    const { signals: views, isComplete } = signals.query(args, toNs);
    if (isComplete) {
      const figures = fields.flatMap(
        (field, at) => figure(field, views.splice(0, refs[at]?.length), window, momentNs) ?? [],
      );
      const unplotted = all.flatMap(({ lines }) => lines).length - args.signals.length;
      return (
        figures.length > 0 && [
          html`<div class="plots">${figures}</div>`,
          unplotted > 0 && html`<p class="muted">Further values, which are not plotted: ${unplotted}.</p>`,
        ]
      );
    }
    await run.reach(timeNs);
  }
}

/** A group of plots for each moment, with a line at that moment. */
export async function plotsAround(run: ExportRun, moments: Place[]): Promise<Content[]> {
  const { source, range } = run;
  if (moments.length > 0 && source.fold.sessions.overlapping(range).length > 0) {
    run.omit('plots, since sessions run at the same time; a report of one session has them');
    return [];
  }
  const signals = new Signals(source);
  const groups: Content[] = [];
  for (const { timeNs, label } of moments) {
    const plots = await plotsAt(run, signals, timeNs);
    if (plots) groups.push([html`<h3>${formatTime(timeNs)} ${label}</h3>`, plots]);
  }
  return groups;
}
