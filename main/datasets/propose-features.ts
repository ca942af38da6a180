// A first choice of state, action and cameras, from the manifest and from what a run holds.
import type { DatasetProposal } from '#shared/api/episodes.ts';
import { MOST_FPS } from '#shared/api/episodes.ts';
import { findActionType } from '#shared/awp/manifest.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { valueAt } from '#shared/base/json.ts';
import { hasKind, isPicture, roleOf } from '#shared/codecs/registry.ts';
import { INPUT_CHUNK } from '#shared/control/teleop/mapping.ts';
import { quantitiesIn } from '#shared/expressions/derivations.ts';
import { examplesOf } from '#shared/expressions/names.ts';
import { spellPath } from '#shared/expressions/spelling.ts';
import { ACTIONS_PREFIX } from '#shared/model/topics.ts';
import type { RunInputs } from './run-inputs.ts';

const USUAL_FPS = 30;
const MOST_OFFERS = 200;
/** Clocks and counters say nothing of the machine. */
const BOOKKEEPING = /^(tick|seq|header|stamp|ts_.*|.*_ns)$/;

function expressionsIn({ evaluator: { feed } }: RunInputs, id: string, onlyKeys?: unknown): string[] {
  const channel = feed.channel(id);
  return quantitiesIn(id, channel && examplesOf(channel)[0])
    .filter(({ keys }) => !keys.some((key) => BOOKKEEPING.test(key)))
    .filter(({ keys }) => !Array.isArray(onlyKeys) || onlyKeys.length === 0 || onlyKeys.includes(keys[0]))
    .map(({ keys }) => spellPath(id, keys));
}

/** The setpoints and the gripper, or else the required params of the type that was used most. */
function proposeAction(inputs: RunInputs, commands: Channel[]): string[] {
  const { manifest, actions, grips } = inputs;
  const paramsOf = (type: string) =>
    expressionsIn(
      inputs,
      ACTIONS_PREFIX + type,
      type !== INPUT_CHUNK &&
        valueAt(manifest && findActionType(manifest, type)?.params_schema, ['required']),
    );
  const setpoints = commands.flatMap(({ id }) => expressionsIn(inputs, id));
  const [params = []] = [...actions]
    .filter(([type]) => !grips.includes(type))
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([type]) => paramsOf(type))
    .filter((each) => each.length > 0);
  const main = setpoints.length > 0 ? setpoints : params;
  return main.length > 0 ? [...main, ...grips.flatMap(paramsOf)] : [];
}

/** In lockstep a frame is a tick. In streaming it is the pace of the slowest observation, up to 30 a second. */
function proposeFps({ run: { session, episode } }: RunInputs, observed: Channel[]): number {
  const { ticks } = session ?? {};
  if (!session || !ticks || session.facts.mode !== 'lockstep') {
    const rates = observed.map(
      ({ id, rate_hz }) =>
        session?.factsAt(episode.toNs)?.channels.find(({ channel }) => channel === id)?.rate_hz ?? rate_hz,
    );
    return Math.max(1, Math.floor(Math.min(USUAL_FPS, ...rates.map((rate) => rate || Infinity))));
  }
  const [first, last] = [episode.fromNs, episode.toNs].map((timeNs) => ticks.latest('timeNs', timeNs));
  const spanNs = session.plotNsAt(episode.toNs) - session.clock.startPlotNs(episode.fromNs);
  const fps = Math.round((1e9 * ((last?.tick ?? 0) - ((first ?? ticks.row(0))?.tick ?? 0))) / spanNs);
  return fps > 0 ? Math.min(MOST_FPS, fps) : USUAL_FPS;
}

export function proposeFeatures(inputs: RunInputs): DatasetProposal {
  const { manifest, evaluator, actions, run } = inputs;
  const present = (channels: Channel[] = []) => channels.filter(({ id }) => evaluator.feed.channel(id));
  const [observed, commands] = [present(manifest?.observation_channels), present(manifest?.command_channels)];
  const held = run.session?.factsAt(run.session.openedNs)?.embodiments ?? [];
  const own = manifest?.embodiments
    .filter((each) => held.includes(each.id) || inputs.companions.includes(each))
    .flatMap(({ channels }) => channels);
  const isOwn = ({ id }: Channel) => !own?.length || own.includes(id);
  const values = observed.filter(
    (each) => hasKind(each, 'values') && !hasKind(each, 'transforms') && !hasKind(each, 'scene'),
  );
  const cameras = observed.filter((each) => isPicture(each) && roleOf(each) === 'color');
  const state = values.filter((each) => isOwn(each) && roleOf(each) === 'proprioception');
  const idsOf = (channels: Channel[]) => channels.map(({ id }) => id);
  const all = (ids: string[]) => ids.flatMap((id) => expressionsIn(inputs, id));
  const proposed = {
    state: [...new Set([...all(idsOf(state)), ...inputs.openings])],
    action: proposeAction(inputs, commands),
    cameras: idsOf(cameras),
  };
  const offer = (first: string[], ids: string[]) => [
    ...new Set([...first, ...all(ids).slice(0, MOST_OFFERS)]),
  ];
  // In another program's file nothing tells a command from a measurement.
  const commanding = run.session
    ? [...idsOf(commands), ...[...actions.keys()].map((type) => ACTIONS_PREFIX + type)]
    : idsOf(values);
  return {
    proposed,
    offered: {
      state: offer(proposed.state, idsOf(values)),
      action: offer(proposed.action, commanding),
      cameras: proposed.cameras,
    },
    fps: proposeFps(inputs, cameras.length > 0 ? cameras : state),
  };
}
