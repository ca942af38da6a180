// An agent's thoughts, and the actions that they belong to.
import { LRUCache } from 'lru-cache';
import type { QueryArgs, QueryResult } from '#shared/api/queries.ts';
import { truncate } from '#shared/base/format.ts';
import { hashOf } from '#shared/base/hash.ts';
import { isObject, valueAt } from '#shared/base/json.ts';
import { actionIdsOf, type Span } from '#shared/data/span.ts';
import type { ActionView } from '#shared/model/action-view.ts';
import type { Fold } from '#shared/model/fold.ts';
import { refOf } from '#shared/model/outcome.ts';
import { isSpan, SEARCHED_SPANS, SEVERAL } from '#shared/model/reasoning-log.ts';
import { REASONING_TOPICS } from '#shared/model/topics.ts';
import { contentOf, textOf, type Content } from '#shared/reasoning/content.ts';
import { THOUGHT_KINDS, type ListedThought, type Thought } from '#shared/reasoning/thought.ts';
import { rowsIn } from '#shared/tables/history.ts';
import { decodeRecord } from '../../recording/entry-codec.ts';
import type { Source } from '../../recording/source.ts';

/** The wall clock puts a tool's start up to this long after the submission that it made. */
const CLOCK_ERROR_NS = 1e6;
const SEARCHED_ACTIONS = 512;
const PREVIEW_CHARACTERS = 400;
const MOST_IN_A_STORY = 50;

/** Nothing once its segment has been dropped. */
function spanAt({ store }: Source, recordNs: number): Span | undefined {
  const raw = store.latestRaw(REASONING_TOPICS.span, recordNs);
  const span = raw?.timeNs === recordNs ? valueAt(decodeRecord(raw), ['span']) : undefined;
  return isSpan(span) ? span : undefined;
}

export function contentAt(source: Source, recordNs: number): Content | undefined {
  const span = spanAt(source, recordNs);
  return span && contentOf(span);
}

function namedActions(source: Source, row: number): string[] {
  const namingNs = source.fold.reasoning.rows.get(row, 'namingNs');
  const span = Number.isNaN(namingNs) ? undefined : spanAt(source, namingNs);
  return span ? actionIdsOf(span) : [];
}

/**
 * When the action that a span led to was sent, by time alone: it is the next one. A model may stream a tool call before it has
 * finished, so its call counts from its middle. A step may cover any number of actions, and leads to none.
 */
function inferredNs({ reasoning: { rows }, actions }: Fold, row: number): number | undefined {
  const { kind = 0, startNs = 0, endNs = 0, openedNs, namingNs } = rows.row(row) ?? {};
  if (THOUGHT_KINDS[kind] === 'step' || !Number.isNaN(namingNs)) return undefined;
  const fromNs =
    { model: (startNs + endNs) / 2, tool: startNs - CLOCK_ERROR_NS }[String(THOUGHT_KINDS[kind])] ?? startNs;
  let submittedNs: number | undefined = fromNs;
  for (const number of rowsIn(actions.countAt(fromNs), actions.countAt(fromNs) + SEARCHED_ACTIONS)) {
    submittedNs = actions.neighbour(submittedNs, 1);
    if (submittedNs === undefined || actions.sessionOpenedNs(number) === openedNs) return submittedNs;
  }
  return undefined;
}

/** The ids of the actions that a span belongs to. */
export function actionsOf(source: Source, row: number): { ids: string[]; isInferred: boolean } {
  const { fold, endNs } = source;
  if (Number.isNaN(fold.reasoning.rows.get(row, 'openedNs'))) return { ids: [], isInferred: false };
  const submittedNs = inferredNs(fold, row);
  if (submittedNs === undefined) return { ids: namedActions(source, row), isInferred: false };
  return {
    ids: fold.actions.viewsAt(endNs, 1, submittedNs).map(({ submit }) => submit.action_id),
    isInferred: true,
  };
}

/** In the order in which they began. */
export function thoughtsOf(source: Source, action: ActionView): (Thought & { isInferred: boolean })[] {
  const [{ fold }, { submittedNs, sessionOpenedNs, submit }] = [source, action];
  const { rows } = fold.reasoning;
  const [middle, hash] = [rows.countUpTo('endNs', submittedNs), hashOf(submit.action_id)];
  const isOwn = (row: number) => {
    const named = rows.get(row, 'actionHash');
    if (Number.isNaN(named))
      return (
        rows.get(row, 'startNs') <= submittedNs + CLOCK_ERROR_NS && inferredNs(fold, row) === submittedNs
      );
    return named === SEVERAL ? namedActions(source, row).includes(submit.action_id) : named === hash;
  };
  const found = [];
  for (const row of rowsIn(
    Math.max(0, middle - SEARCHED_SPANS),
    Math.min(rows.length, middle + SEARCHED_SPANS),
  )) {
    const thought =
      rows.get(row, 'openedNs') === sessionOpenedNs && isOwn(row) && fold.reasoning.thoughtAt(row);
    if (thought) found.push({ ...thought, isInferred: Number.isNaN(rows.get(row, 'actionHash')) });
  }
  return found.sort((a, b) => a.startNs - b.startNs);
}

/** Answers the queries about reasoning. They go by when a thing happened, however late it was told of. */
export class Reasoning {
  readonly #source: Source;
  readonly #previews = new LRUCache<number, string>({ max: 1000 });

  constructor(source: Source) {
    this.#source = source;
  }

  /** Where they crowd, one for each column. */
  inView({ fromNs, toNs, columns }: QueryArgs<'thoughtsInView'>): Thought[] {
    const { reasoning } = this.#source.fold;
    const [columnNs, found] = [(toNs - fromNs) / Math.max(1, columns), [] as Thought[]];
    const reachedNs = THOUGHT_KINDS.map(() => -Infinity);
    for (const row of reasoning.rowsDuring({ fromNs, toNs }, false)) {
      const [kind, endNs] = [reasoning.rows.get(row, 'kind'), reasoning.rows.get(row, 'endNs')];
      const thought = endNs >= (reachedNs[kind] ?? 0) && reasoning.thoughtAt(row);
      if (!thought) continue;
      found.push(thought);
      reachedNs[kind] = endNs + columnNs;
    }
    return found;
  }

  upTo({ atNs, limit }: QueryArgs<'thoughts'>): QueryResult<'thoughts'> {
    const { fold, store } = this.#source;
    const { reasoning } = fold;
    const ended = reasoning.rows.countUpTo('endNs', atNs);
    const rows = new Set([
      ...rowsIn(Math.max(0, ended - limit), ended),
      ...reasoning.rowsDuring({ fromNs: atNs, toNs: atNs }),
    ]);
    const thoughts = [...rows]
      .flatMap((row) => reasoning.thoughtAt(row) ?? [])
      .sort((a, b) => a.startNs - b.startNs);
    const noted = store.latestRaw(REASONING_TOPICS.note_values, atNs);
    const values = noted && valueAt(decodeRecord(noted), ['values']);
    return {
      total: reasoning.rows.length,
      thoughts: thoughts.slice(-limit).map((thought) => this.#listed(thought)),
      values: isObject(values) ? values : undefined,
    };
  }

  story(asked: QueryArgs<'story'>): QueryResult<'story'> {
    const { fold, endNs } = this.#source;
    const action =
      'submittedNs' in asked
        ? fold.actions
            .viewsAt(endNs, 1, asked.submittedNs)
            .find(({ submittedNs }) => submittedNs === asked.submittedNs)
        : fold.actions
            .openAt(endNs)
            .findLast(
              ({ submit, sessionId }) => submit.action_id === asked.actionId && sessionId === asked.sessionId,
            );
    if (!action) return undefined;
    const all = thoughtsOf(this.#source, action);
    // Many logs must not push the calls out.
    const kept = new Set(
      all.toSorted((a, b) => Number(a.kind === 'log') - Number(b.kind === 'log')).slice(0, MOST_IN_A_STORY),
    );
    const thoughts = all.filter((thought) => kept.has(thought)).map((thought) => this.#listed(thought));
    return { action: refOf(action), thoughts, total: all.length };
  }

  #listed<Each extends Thought>(thought: Each): Each & Pick<ListedThought, 'preview'> {
    let preview = this.#previews.get(thought.recordNs);
    if (preview === undefined) {
      const { input = [], output = [], error } = contentAt(this.#source, thought.recordNs) ?? {};
      const said =
        thought.kind === 'tool'
          ? [textOf(input), textOf(output)].filter(Boolean).join(' → ')
          : textOf(output);
      this.#previews.set(
        thought.recordNs,
        (preview = truncate(error || said || textOf(input.slice(-1)), PREVIEW_CHARACTERS)),
      );
    }
    return { ...thought, preview };
  }
}
