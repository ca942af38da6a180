import { formatDuration, formatTime, truncate } from '#shared/base/format.ts';
import type { ActionView } from '#shared/model/action-view.ts';
import { hasFailed } from '#shared/model/outcome.ts';
import { textOf } from '#shared/reasoning/content.ts';
import { describeUsage, KIND_NAMES, usageOf } from '#shared/reasoning/thought.ts';
import { contentAt, thoughtsOf } from '../queries/reasoning.ts';
import type { ExportRun } from './export-run.ts';
import { html, type Content } from './html.ts';
import { takesReasoning } from './reasoning.ts';
import { section } from './report-page.ts';

const MAX_ACTIONS = 100;
const MAX_THOUGHTS = 8;
const MAX_CHARACTERS = 2000;

/** A paragraph keeps its white space, so none may come from the template. */
const aside = (content: Content) => html`<p class="muted">${content}</p>`;

function rowsOf(run: ExportRun, action: ActionView): Content[][] {
  const thoughts = thoughtsOf(run.source, action).filter(({ kind }) => kind !== 'step');
  if (thoughts.length > MAX_THOUGHTS) run.omit(`actions’ thoughts before their last ${MAX_THOUGHTS}`);
  return thoughts.slice(-MAX_THOUGHTS).map(({ recordNs, kind, name, startNs, endNs, isInferred }) => {
    const { input = [], output = [], error } = contentAt(run.source, recordNs) ?? {};
    const [asked, said] = [textOf(input.slice(-1)), error || textOf(output)].map((text) =>
      truncate(text, MAX_CHARACTERS),
    );
    return [
      formatTime(Math.max(0, startNs)),
      [
        action.submit.type,
        aside([html`<code>${action.submit.action_id}</code>`, isInferred && ', inferred from the time']),
      ],
      [KIND_NAMES[kind], name !== KIND_NAMES[kind] && aside(name)],
      html`<div class="prose">${[asked && aside(asked), html`<p>${said}</p>`]}</div>`,
      endNs > startNs && html`<span class="whole">${formatDuration(endNs - startNs)}</span>`,
    ];
  });
}

/** The reasoning behind the actions that failed, and as many of the last others as there is room for. */
export function reasoningSection(run: ExportRun, actions: ActionView[]): Content {
  const { reasoning } = run.source.fold;
  if (reasoning.rows.length === 0 || !takesReasoning(run)) return undefined;
  const chosen = new Set(
    actions.toSorted((a, b) => Number(hasFailed(a)) - Number(hasFailed(b))).slice(-MAX_ACTIONS),
  );
  if (chosen.size < actions.length)
    run.note(`Reasoning is shown for ${MAX_ACTIONS} actions, the failed ones first.`);
  const rows = actions.filter((action) => chosen.has(action)).flatMap((action) => rowsOf(run, action));
  const usage = usageOf(reasoning.endedIn(run.range));
  return (
    rows.length > 0 && [
      section('Reasoning', ['Began', 'Action', 'What', 'Asked and answered', 'Took'], rows),
      aside(['This is the agent’s own account.', usage.calls > 0 && ` ${describeUsage(usage)}.`]),
    ]
  );
}
