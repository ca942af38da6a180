import { LRUCache } from 'lru-cache';
import type { QueryArgs, QueryResult } from '#shared/api/queries.ts';
import { hasEnded } from '#shared/awp/action-reducer.ts';
import { numberAt, textAt } from '#shared/base/json.ts';
import { tryDecodeValues } from '#shared/codecs/registry.ts';
import { withOwnParams } from '#shared/model/action-table.ts';
import type { ActionView } from '#shared/model/action-view.ts';
import { channelTopic } from '#shared/model/topics.ts';
import { markOf, type ScreenMark, type Screenshot, type ScreenStep } from '#shared/screen/mark.ts';
import { SCREENSHOT, treeChannelOf } from '#shared/screen/profile.ts';
import { readScreenTree } from '#shared/screen/tree.ts';
import { basisFrame, seenFrame } from '../../recording/frame-search.ts';
import type { Source } from '../../recording/source.ts';

const CACHED_MARKS = 512;
const MOST_STEPS = 64;
/** How many of the actions after a screenshot are asked whether they rest on it. */
const LOOK_AHEAD = 64;
const MOST_MARKS = 8;
const TREE_LAG_NS = 50e6;
/** An action stays on the screen for this long after its end, or nobody would see it live. */
const LINGER_NS = 1.5e9;

/** The actions of a screen world, each with its mark and its screenshots. */
export class ScreenSteps {
  readonly #source: Source;
  readonly #marks = new LRUCache<string, ScreenMark>({ max: CACHED_MARKS });

  constructor(source: Source) {
    this.#source = source;
  }

  stepOf(action: ActionView, atNs: number): ScreenStep {
    return {
      action: withOwnParams(action),
      mark: this.#markOf(action),
      before: this.#screenshot(this.#basis(action, SCREENSHOT)?.timeNs, action.submittedNs),
      after: this.#screenshot(this.#afterNs(action, atNs), atNs),
    };
  }

  list({ start, count, selectedNs }: QueryArgs<'screenSteps'>, atNs: number): QueryResult<'screenSteps'> {
    const { actions } = this.#source.fold;
    const views = actions.viewsFrom(start, Math.min(count, MOST_STEPS), atNs);
    return {
      total: actions.countAt(atNs),
      start,
      steps: views.map((action) => this.stepOf(action, atNs)),
      selected: selectedNs === undefined ? undefined : actions.countAt(selectedNs) - 1,
    };
  }

  marks({ frameNs, stampNs, cursorNs }: QueryArgs<'screenMarks'>, endNs: number): QueryResult<'screenMarks'> {
    const { fold } = this.#source;
    const nextNs = this.#nextNs(frameNs);
    const resting = fold.actions
      .viewsFrom(fold.actions.countAt(frameNs), LOOK_AHEAD, endNs)
      .filter(({ submit, submittedNs }) => submit.basis_ts_mono_ns === stampNs || submittedNs < nextNs)
      .filter((action) => this.#basis(action, SCREENSHOT)?.timeNs === frameNs)
      .slice(0, MOST_MARKS);
    const atNs = cursorNs ?? endNs;
    const lingering = (resting.length > 0 ? [] : fold.actions.viewsAt(atNs, 1)).filter(
      ({ latest }) => !hasEnded(latest) || atNs - latest.timeNs < LINGER_NS,
    );
    return [...resting, ...lingering].map((action) => ({
      submittedNs: action.submittedNs,
      mark: this.#markOf(action),
      state: action.latest.state,
      isBasis: resting.length > 0,
    }));
  }

  #nextNs(timeNs: number): number {
    const track = this.#source.store.track(channelTopic(SCREENSHOT));
    return track?.timeAt(track.countUpTo(timeNs)) ?? Infinity;
  }

  #screenshot(timeNs: number | undefined, byNs: number): Screenshot | undefined {
    if (timeNs === undefined) return undefined;
    return { timeNs, cursorNs: Math.min(timeNs + TREE_LAG_NS, this.#nextNs(timeNs) - 1, byNs) };
  }

  #basis({ sessionOpenedNs: openedNs, submittedNs, submit }: ActionView, channel: string) {
    const track = this.#source.store.track(channelTopic(channel));
    const citedNs = submit.basis_ts_mono_ns;
    return track && basisFrame(this.#source, { channel, track }, { openedNs, submittedNs, citedNs });
  }

  /** A point was aimed by the tree of its screenshot, and keys go wherever the focus was last. */
  #treeFrame(action: ActionView, channel: string) {
    const { submit, submittedNs, sessionOpenedNs } = action;
    const seen = (atNs = submittedNs) => seenFrame(this.#source, channel, sessionOpenedNs, atNs);
    if (numberAt(submit.params, 'x_px') === undefined) {
      const [newest, [previous]] = [
        seen(),
        this.#source.fold.actions.viewsAt(submittedNs, 1, submittedNs - 1),
      ];
      const mayHaveMoved = previous && textAt(previous.submit.params, 'text') === undefined;
      // A tree from before the last click or chord had ended does not show where the focus is.
      return mayHaveMoved && previous.latest.timeNs > (newest?.timeNs ?? 0) ? undefined : newest;
    }
    const cited = this.#basis(action, channel);
    if (cited?.frame.ts_mono_ns === submit.basis_ts_mono_ns) return cited;
    return seen(this.#screenshot(this.#basis(action, SCREENSHOT)?.timeNs, submittedNs)?.cursorNs) ?? cited;
  }

  #markOf(action: ActionView): ScreenMark {
    const { store, fold } = this.#source;
    const key = `${store.generation} ${action.submittedNs}`;
    const known = this.#marks.get(key);
    if (known) return known;
    const manifest = fold.manifests.at(action.submittedNs)?.manifest;
    const channel = treeChannelOf(manifest, (id) => store.track(channelTopic(id)) !== undefined);
    const record = channel && this.#treeFrame(action, channel.id);
    const tree = record && readScreenTree(tryDecodeValues(channel, record.frame.payload));
    const mark = markOf(action.submit, manifest, tree);
    this.#marks.set(key, mark);
    return mark;
  }

  /** A frame may overtake a status, so where its session has no later one, the newest since it was sent stands in. */
  #afterNs({ latest, submittedNs, sessionOpenedNs }: ActionView, atNs: number): number | undefined {
    const { store, fold } = this.#source;
    const track = store.track(channelTopic(SCREENSHOT));
    if (!track || !hasEnded(latest)) return undefined;
    const count = track.countUpTo(latest.timeNs);
    const isOwn = (timeNs: number) => fold.sessions.at(timeNs)?.facts.openedNs === sessionOpenedNs;
    return [track.timeAt(count), track.timeAt(count - 1)].find(
      (timeNs) => timeNs !== undefined && timeNs > submittedNs && timeNs <= atNs && isOwn(timeNs),
    );
  }
}
