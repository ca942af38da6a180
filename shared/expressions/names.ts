// Finds what a path names. A manifest gives no types, so they come from the first frame that has the value.
import { unitAt } from '../awp/units.ts';
import { elementNames } from '../base/element-names.ts';
import { isObject, toPointer, valueAt } from '../base/json.ts';
import { LimitError, LIMITS } from '../base/limits.ts';
import { ExpressionError, SilentChannelError, suggest } from './error.ts';
import type { ChannelFeed, Feed, Work } from './feed.ts';
import type { Key, PathNode } from './parse.ts';
import type { Leaf, ValueType } from './terms.ts';

const FRAMES_PER_PAUSE = 8;
const REMEMBERED_PATHS = 1024;
/** Objects that are vectors, as ROS has them. A quaternion takes AWP's order, with w last. */
const AXES = [
  ['x', 'y', 'z', 'w'],
  ['x', 'y', 'z'],
  ['x', 'y'],
];
const TYPES: Record<string, ValueType> = { number: 'number', boolean: 'condition', string: 'text' };

export interface Named {
  channel: string;
  type: ValueType;
  leaves: Leaf[];
  elements?: string[];
  unit?: string;
}

/** A channel's id may have dots in it. The longest that fits is meant. */
export function splitChannel(
  { channelIds }: Feed,
  { keys, isQuoted }: PathNode,
): { id: string; keys: Key[] } {
  const idOf = (length: number) =>
    keys
      .slice(0, length)
      .map(({ key }) => key)
      .join('.');
  for (let length = isQuoted ? 1 : keys.length; length > 0; length--)
    if (channelIds.includes(idOf(length))) return { id: idOf(length), keys: keys.slice(length) };
  throw new ExpressionError(`There is no channel “${idOf(1)}”`, keys[0]?.place ?? [0, 0], {
    advice: channelIds.includes(`/${idOf(1)}`)
      ? `Write channel("/${idOf(1)}").`
      : suggest(idOf(1), channelIds),
    isAbsent: true,
  });
}

const payloadAt = (channel: ChannelFeed, index: number) => [...channel.read(index, index + 1, true)][0]?.json;

/** The first payload and the latest. */
export const examplesOf = (channel: ChannelFeed): unknown[] =>
  [channel.firstIndex, channel.latestAt(Infinity)].map((index) => payloadAt(channel, index));

const isTelling = (value: unknown) =>
  Array.isArray(value) ? value.some((item) => item !== null) : value !== undefined && value !== null;

/** The keys of a path, with an element's index in place of its name. */
export function numberedKeys({ schema }: ChannelFeed, written: Key[]): string[] {
  const keys: string[] = [];
  for (const { key } of written) {
    const index = typeof key === 'string' ? elementNames(schema, keys).indexOf(key) : -1;
    keys.push(String(index < 0 ? key : index));
  }
  return keys;
}

function notFound(id: string, channel: ChannelFeed, written: Key[], node: PathNode): ExpressionError {
  const keys = numberedKeys(channel, written);
  let parents = examplesOf(channel);
  let parentName = id;
  for (const [at, { key, place }] of written.entries()) {
    const children = parents
      .map((parent) => valueAt(parent, keys.slice(at, at + 1)))
      .filter((child) => child !== undefined);
    if (children.length === 0) {
      const list = parents.find(Array.isArray);
      const names = elementNames(channel.schema, keys.slice(0, at)).filter((name) => name !== undefined);
      const advice =
        typeof key === 'string' && names.length > 0
          ? suggest(key, names)
          : list
            ? `Its elements are numbered from 0 to ${list.length - 1}.`
            : suggest(String(key), [...new Set(parents.filter(isObject).flatMap(Object.keys))]);
      return new ExpressionError(`“${parentName}” has no “${key}”`, place, { advice, isAbsent: true });
    }
    [parents, parentName] = [children, String(key)];
  }
  return new ExpressionError(`“${parentName}” has no value in any frame`, node.place, { isAbsent: true });
}

/** The keys of its elements, if a value is a vector. */
function elementKeys(value: unknown, name = ''): string[] | undefined {
  if (Array.isArray(value)) {
    if (value.length > LIMITS.vectorElements)
      throw new LimitError(
        `A vector has at most ${LIMITS.vectorElements} elements, and this has ${value.length}`,
      );
    return value.length === 4 && name.endsWith('wxyz')
      ? ['1', '2', '3', '0']
      : value.map((_, at) => String(at));
  }
  if (!isObject(value)) return undefined;
  return AXES.find(
    (axes) => axes.length === Object.keys(value).length && axes.every((axis) => axis in value),
  );
}

export class Names {
  readonly #feed: Feed;
  /** For each path, a value of it or how far it has been looked for. */
  readonly #searches = new Map<string, { value?: unknown; reached: number }>();

  constructor(feed: Feed) {
    this.#feed = feed;
  }

  /** Without time, a value that is in neither the first frame nor the latest counts as absent. */
  *resolve(node: PathNode, hasTime: () => boolean): Work<Named> {
    const { id, keys: written } = splitChannel(this.#feed, node);
    const channel = this.#feed.channel(id);
    if (!channel) throw new SilentChannelError(id, node.place);
    const keys = numberedKeys(channel, written);

    const value = yield* this.#find(id, channel, keys, hasTime);
    if (value === undefined) throw notFound(id, channel, written, node);
    const elements = elementKeys(value, keys.at(-1));
    const example = elements
      ? elements.map((key) => valueAt(value, [key])).find((item) => item !== null)
      : value;
    const type = TYPES[typeof example];
    if (!type) {
      const advice = isObject(value) ? suggest(' ', Object.keys(value)) : 'Take one of them, as with [0].';
      throw new ExpressionError(`“${keys.at(-1) ?? id}” holds several values`, node.place, { advice });
    }
    const arrayLength = Array.isArray(value) ? value.length : undefined;
    const leafAt = (path: string[]) => ({
      id: `${type} ${arrayLength} ${toPointer(path)}`,
      keys: path,
      type,
      arrayLength,
    });
    const names = elementNames(channel.schema, keys);
    return {
      channel: id,
      type,
      leaves: elements?.map((key) => leafAt([...keys, key])) ?? [leafAt(keys)],
      elements: elements?.map((key) => names[Number(key)] ?? key),
      unit: unitAt(keys),
    };
  }

  *#find(id: string, channel: ChannelFeed, keys: string[], hasTime: () => boolean): Work<unknown> {
    const key = JSON.stringify([id, keys]);
    if (this.#searches.size > REMEMBERED_PATHS) this.#searches.clear();
    const search = this.#searches.get(key) ?? { reached: 0 };
    this.#searches.set(key, search);
    const tellingIn = (payloads: unknown[]) => payloads.map((json) => valueAt(json, keys)).find(isTelling);
    search.value ??= tellingIn([payloadAt(channel, channel.firstIndex)]) ?? tellingIn(examplesOf(channel));
    while (search.value === undefined && search.reached < channel.length && hasTime()) {
      const from = Math.max(search.reached, channel.firstIndex);
      search.reached = Math.min(channel.length, from + FRAMES_PER_PAUSE);
      search.value = tellingIn([...channel.read(from, search.reached, true)].map(({ json }) => json));
      yield;
    }
    return search.value;
  }
}
