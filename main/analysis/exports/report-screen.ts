// The film strip of a screen world, in the report.
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { formatTime, words } from '#shared/base/format.ts';
import { jpegSize } from '#shared/codecs/jpeg.ts';
import { isCompressed } from '#shared/codecs/kinds/picture.ts';
import { decoderOf } from '#shared/codecs/registry.ts';
import type { ActionView } from '#shared/model/action-view.ts';
import { hasFailed } from '#shared/model/outcome.ts';
import { describeMark, drawMark, type ScreenMark } from '#shared/screen/mark.ts';
import { isScreenWorld, SCREENSHOT, viewportOf } from '#shared/screen/profile.ts';
import { latestFrame } from '../queries/frames.ts';
import { ScreenSteps } from '../queries/screen.ts';
import type { ExportRun } from './export-run.ts';
import { html, type Content } from './html.ts';
import { omittedStills, stillOf, stillUrl } from './stills.ts';

const MAX_STEPS = 60;
/** The cause of a failure is often among the actions just before it. */
const LEAD_UP = 5;
const FIGURE_PX = 510;

function overlay(channel: Channel, payload: Uint8Array, mark: ScreenMark): Content {
  const picture = decoderOf(channel, 'picture')(payload);
  const [width = 1, height = 1] = isCompressed(picture)
    ? (jpegSize(picture.bytes) ?? [])
    : [picture.width, picture.height];
  const viewport = viewportOf(channel, { width, height });
  const { path, label, place } = drawMark(mark, viewport, viewport.width / FIGURE_PX);
  // prettier-ignore
  return html`<svg viewBox="0 0 ${viewport.width} ${viewport.height}"><path d="${path}"/><path d="${path}"/></svg><span style="left: ${place.left}; top: ${place.top}; translate: ${place.translate}">${label}</span>`;
}

function figure(run: ExportRun, title: string, timeNs: number | undefined, mark?: ScreenMark): Content {
  const view = timeNs === undefined ? undefined : latestFrame(run.source, { channel: SCREENSHOT }, timeNs);
  const channel = typeof view === 'object' && !view.isDelta && run.declaredAt(SCREENSHOT, view.timeNs);
  const missing = html`<p class="muted">${title}: no screenshot.</p>`;
  if (!channel) return missing;
  try {
    const { payload } = view.frame;
    const label = `${title}, ${formatTime(view.timeNs)}`;
    const url = stillUrl(stillOf(run.source, channel, view.timeNs, payload));
    // prettier-ignore
    return html`<figure><div class="screen"><img src="${url}" alt="${label}" />${mark && overlay(channel, payload, mark)}</div><figcaption>${label}</figcaption></figure>`;
  } catch (error) {
    run.omit(omittedStills(error));
    return missing;
  }
}

/** All of a short run. Of a long one, each failure with what led up to it, and then the first. */
function chosen(run: ExportRun, actions: ActionView[]): ActionView[] {
  const isNearFailure = (_: ActionView, at: number) => actions.slice(at, at + LEAD_UP + 1).some(hasFailed);
  const kept = new Set([...new Set([...actions.filter(isNearFailure), ...actions])].slice(0, MAX_STEPS));
  for (let left = actions.length - kept.size; left > 0; left--)
    run.omit(`actions in the film strip past ${MAX_STEPS}`);
  return actions.filter((action) => kept.has(action));
}

export async function filmStrip(run: ExportRun, actions: ActionView[]): Promise<Content> {
  const { source, range, manifest } = run;
  // Of sessions that run at once, a screenshot may be any one's.
  const isMixed = source.fold.sessions.overlapping(range).length > 0;
  if (!isScreenWorld(manifest) || source.lacksPayloads || isMixed || actions.length === 0) return undefined;
  const steps = new ScreenSteps(source);
  const rows: Content[] = [];
  for (const action of chosen(run, actions)) {
    const { mark, before, after } = steps.stepOf(action, range.toNs);
    const outcome = html`<span class="${hasFailed(action) ? 'fault' : 'muted'}"
      >${words(action.latest.state)}</span
    >`;
    rows.push(
      html`<h3>${formatTime(action.submittedNs)} ${describeMark(mark)} ${outcome}</h3>
        <div class="film ${hasFailed(action) && 'failed'}">
          ${figure(run, 'Before', before?.timeNs, mark)}${figure(run, 'After', after?.timeNs)}
        </div>`,
    );
    await run.reach(action.submittedNs);
  }
  return [html`<h2>Film strip</h2>`, rows];
}
