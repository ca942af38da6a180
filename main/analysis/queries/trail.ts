import type { QueryArgs } from '#shared/api/queries.ts';
import type { Vec3 } from '#shared/awp/schemas/common.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { pointerKeys, valueAt } from '#shared/base/json.ts';
import { isNumbers } from '#shared/codecs/json.ts';
import { roleOf, tryDecode, tryDecodeValues } from '#shared/codecs/registry.ts';
import { countAtMostNear } from '#shared/tables/table.ts';
import { channelTopic } from '#shared/model/topics.ts';
import { usableFrame } from '../../recording/frame-search.ts';
import type { Source } from '../../recording/source.ts';
import { viewFrame } from './frames.ts';
import type { Transforms } from './transforms.ts';

const TRAIL_POINTS = 256;

/** The nearest `frame` beside or above a value. */
const frameAlong = (values: unknown, keys: string[]) =>
  keys
    .map((_, depth) => valueAt(values, [...keys.slice(0, depth), 'frame']))
    .findLast((frame) => typeof frame === 'string');

/** A channel of poses has one place, whatever the keys. */
function placeIn(channel: Channel | undefined, payload: Uint8Array, keys: string[]) {
  if (channel && roleOf(channel) === 'pose') {
    const [figure] = tryDecode(channel, 'figures', payload)?.figures ?? [];
    return { point: figure?.shapes[0]?.pose.p_m, named: figure?.frame };
  }
  const values = tryDecodeValues(channel, payload);
  return { point: valueAt(values, keys), named: frameAlong(values, keys) };
}

export function trail(
  source: Source,
  transforms: Transforms,
  { channel, path, spanNs, frame, fixedFrame }: QueryArgs<'trail'>,
  atNs: number,
): Float64Array {
  const track = source.store.track(channelTopic(channel));
  if (!track) return new Float64Array();
  const { plotNs, session } = source.fold.momentAt(atNs);
  const first = track.countUpTo(session?.openedNs ?? -1);
  const end = track.countUpTo(atNs);
  const viewAt = (index: number) => viewFrame(source, channel, track.at(index));
  const start =
    first +
    countAtMostNear(
      track.countUpTo(atNs - spanNs) - first,
      end - first,
      (index) => viewAt(first + index)?.plotNs ?? 0,
      plotNs - spanNs,
    );

  // Multiples of a power of two keep the same frames from one query to the next, so the line stays still.
  const stride = 2 ** Math.ceil(Math.log2(Math.max(1, (end - start) / TRAIL_POINTS)));
  const keys = pointerKeys(path);
  const place = fixedFrame === undefined ? undefined : transforms.placer(fixedFrame, atNs);
  const points: number[] = [];
  for (let index = start; index < end; index++) {
    const view = index % stride === 0 || index === end - 1 ? viewAt(index) : undefined;
    const held = view?.isDelta ? usableFrame(source, channel, 'keyframe', view.timeNs) : view;
    if (!held) continue;
    const {
      timeNs,
      frame: { payload, ts_mono_ns },
    } = held;
    const { point, named } = placeIn(source.fold.channelAt(channel, timeNs), payload, keys);
    if (!isNumbers<Vec3>(point, 3)) continue;
    const from = named ?? frame;
    points.push(
      ...((place && from !== undefined ? place(point, from, { timeNs, ts_mono_ns }) : point) ?? []),
    );
  }
  return Float64Array.from(points);
}
