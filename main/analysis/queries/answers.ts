import { LRUCache } from 'lru-cache';
import type { QueryArgs, QueryName, QueryResult } from '#shared/api/queries.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { isPicture, mainKindOf, roleOf } from '#shared/codecs/registry.ts';
import { derivationsOf } from '#shared/expressions/derivations.ts';
import { Evaluator } from '#shared/expressions/evaluator.ts';
import { inspect } from '#shared/expressions/inspection.ts';
import { withOwnParams } from '#shared/model/action-table.ts';
import type { ActionView } from '#shared/model/action-view.ts';
import { manifestChanges } from '#shared/model/manifest-changes.ts';
import { carriedBindings } from '../../recording/carried-robots.ts';
import type { Source } from '../../recording/source.ts';
import { startTimeSlice } from '../../system/time-slice.ts';
import { basisOf } from './basis.ts';
import { extentOf } from './extent.ts';
import { feedOf } from './feed.ts';
import { Figures } from './figures.ts';
import { channelStats, latestFrame, recentFrames, withOwnPayload } from './frames.ts';
import { lanesOf } from './lanes.ts';
import { Pairs } from './pairs.ts';
import { PlaceSearch } from './places.ts';
import { contentAt, Reasoning } from './reasoning.ts';
import { ScreenSteps } from './screen.ts';
import { Signals } from './signals.ts';
import { stepFrom } from './steps.ts';
import { trail } from './trail.ts';
import { Transforms } from './transforms.ts';
import { Videos } from './video.ts';
import { Watches } from './watches.ts';
import { WireList } from './wire.ts';

export type Answers = { [Name in QueryName]: (args: QueryArgs<Name>, atNs: number) => QueryResult<Name> };

const CACHED_WIRE_LISTS = 6;

/** It never touches `params`, whose getter reads the record. */
const withoutParams = (view: ActionView): ActionView => {
  const descriptors = {
    ...Object.getOwnPropertyDescriptors(view.submit),
    params: { value: {}, enumerable: true },
  };
  return { ...view, submit: Object.defineProperties({}, descriptors) as ActionView['submit'] };
};

/** How each query is answered from one source. */
export function createAnswers(data: Source): Answers {
  const { store, fold } = data;
  const evaluator = new Evaluator(feedOf(data));
  const signals = new Signals(data, evaluator);
  const pairs = new Pairs(data, evaluator);
  const reasoning = new Reasoning(data);
  const watches = new Watches(data);
  const transforms = new Transforms(data);
  const videos = new Videos(data);
  const figures = new Figures(data);
  const screen = new ScreenSteps(data);
  const wireLists = new LRUCache<string, WireList>({ max: CACHED_WIRE_LISTS });
  let search: PlaceSearch | undefined;
  const findAction: Answers['action'] = ({ submittedNs, withParams }, atNs) =>
    fold.actions
      .viewsAt(atNs, 1, submittedNs)
      .map(withParams ? withOwnParams : withoutParams)
      .find((action) => action.submittedNs === submittedNs);

  return {
    moment: (_, atNs) => fold.momentAt(atNs),
    manifest(_, atNs) {
      const current = fold.manifests.at(atNs);
      if (!current) return undefined;
      const earlierSession = fold.sessions.at(current.timeNs);
      const earlier = earlierSession && fold.manifests.at(earlierSession.facts.openedNs);
      return {
        manifest: current.manifest,
        changes: earlier ? manifestChanges(earlier.manifest, current.manifest) : [],
      };
    },
    channels: (args, atNs) => channelStats(data, args, atNs),
    frame: (args, atNs) => latestFrame(data, args, atNs),
    video: (args, atNs) => videos.query(args, atNs),
    frames: (args, atNs) => recentFrames(data, args, atNs),
    transforms: (args, atNs) => transforms.query(args, atNs),
    figures: (args, atNs) => figures.query(args, atNs),
    robots: () => carriedBindings(data),
    trail: (args, atNs) => trail(data, transforms, args, atNs),
    signals: (args, atNs) => signals.query(args, atNs),
    pairs: (args, atNs) => pairs.query(args, atNs),
    expression: (typing) => inspect(evaluator, typing, startTimeSlice()),
    derivations({ plotted }) {
      const { command_channels = [], observation_channels = [] } = fold.manifests.at()?.manifest ?? {};
      const idsOf = (channels: Channel[]) =>
        channels
          .filter((each) => mainKindOf(each) === 'values' || (roleOf(each) && !isPicture(each)))
          .map(({ id }) => id);
      const channels = { commands: idsOf(command_channels), measurements: idsOf(observation_channels) };
      return derivationsOf(evaluator.feed, plotted, channels);
    },
    watch: (args) => watches.query(args),
    actions({ limit, onlyOpen, withParams }, atNs) {
      const { actions } = fold;
      const views = onlyOpen ? actions.openAt(atNs, limit) : actions.viewsAt(atNs, limit);
      return {
        total: onlyOpen ? actions.openCountAt(atNs) : actions.countAt(atNs),
        actions: views.map(withParams ? withOwnParams : withoutParams),
      };
    },
    action: findAction,
    thoughtsInView: (args) => reasoning.inView(args),
    thoughts: (args) => reasoning.upTo(args),
    thought: ({ recordNs }) => contentAt(data, recordNs),
    story: (args) => reasoning.story(args),
    screenSteps: (args, atNs) => screen.list(args, atNs),
    screenMarks: (args, atNs) => screen.marks(args, atNs),
    events: ({ limit }, atNs) => fold.events.all.upTo(atNs, limit),
    health: ({ seconds }, atNs) => fold.health.secondsAt(atNs, seconds),
    wire(args, atNs) {
      const key = JSON.stringify([store.generation, args.show, args.search]);
      const list = wireLists.get(key) ?? new WireList(data, args.show, args.search);
      wireLists.set(key, list);
      return list.query(args, atNs);
    },
    record({ timeNs }, atNs) {
      const record = timeNs <= atNs ? store.find(timeNs)?.record : undefined;
      return record?.kind === 'frame' ? withOwnPayload(record) : record;
    },
    findings: ({ limit }, atNs) => fold.findings.groupsAt(atNs, limit),
    occurrence({ id, afterNs }, atNs) {
      const timeNs = fold.findings.occurrenceAfter(id, afterNs);
      return timeNs !== undefined && timeNs <= atNs ? timeNs : undefined;
    },
    extent: ({ withFailure }, atNs) => extentOf(data, atNs, withFailure),
    lanes: (args, atNs) => lanesOf(data, args, atNs),
    step: (args, atNs) => stepFrom(data, args, atNs),
    places({ text, limit }, atNs) {
      if (!search?.isUnderWayFor(text, limit)) search = new PlaceSearch(data, text, limit, atNs);
      return search.goOn();
    },
    basis(args, atNs) {
      const action = findAction(args, atNs);
      return action && { action, ...basisOf(data, action) };
    },
  };
}
