// The lines that are most often derived from others, ready to add.
import { splitUnit, unitAt } from '../awp/units.ts';
import { elementName } from '../base/element-names.ts';
import { isObject, pointerKeys, valueAt } from '../base/json.ts';
import { isBookkeeping } from '../codecs/messages/values.ts';
import type { Feed } from './feed.ts';
import { examplesOf } from './names.ts';
import { spellPath } from './spelling.ts';

export interface Derivation {
  kind: 'error' | 'length' | 'rate' | 'angles';
  /** What it is taken of. */
  subject: string;
  expressions: string[];
}

/** A number, or a vector of `width` numbers. */
export interface Quantity {
  channel: string;
  keys: string[];
  width: number;
}

const SEARCHED_DEPTH = 3;
const SEARCHED_CHILDREN = 32;
const SEARCHED_CHANNELS = 16;
const MOST_OF_A_KIND = 4;
const QUATERNION = /^(q|orientation|rotation)$|quat|wxyz|xyzw/;
const COMMAND_WORDS = /(^|_)(target|cmd|command|commanded|desired|goal|setpoint)(?=_|$)/g;

export function quantitiesIn(channel: string, value: unknown, keys: string[] = []): Quantity[] {
  if (typeof value === 'number') return [{ channel, keys, width: 1 }];
  const isAxes = isObject(value) && /^w?xyz?$/.test(Object.keys(value).sort().join(''));
  const items: unknown[] = Array.isArray(value) ? value : isAxes ? Object.values(value) : [];
  if (items.length > 0 && items.every((item) => typeof item === 'number'))
    return [{ channel, keys, width: items.length }];
  if (!isObject(value) || keys.length >= SEARCHED_DEPTH) return [];
  return Object.entries(value)
    .slice(0, SEARCHED_CHILDREN)
    .flatMap(([key, child]) => quantitiesIn(channel, child, [...keys, key]));
}

const latestOf = (feed: Feed, id: string) => {
  const channel = feed.channel(id);
  return channel && examplesOf(channel).at(-1);
};

const stemOf = ({ keys }: Quantity) =>
  splitUnit(keys.at(-1) ?? '')
    .name.replace(COMMAND_WORDS, '')
    .replace(/^_/, '');

/** Of one size and unit, and if there are such, of one name. */
function measurementsOf(command: Quantity, measured: Quantity[]): Quantity[] {
  const unit = unitAt(command.keys);
  const alike = measured.filter(({ keys, width }) => width === command.width && unitAt(keys) === unit);
  const named = alike.filter((each) => stemOf(each) === stemOf(command));
  return named.length > 0 || unit === undefined ? named : alike;
}

/** Whatever is plotted comes first. `commands` and `measurements` are ids of channels. */
export function derivationsOf(
  feed: Feed,
  plotted: { channel: string; path: string }[],
  { commands, measurements }: Record<'commands' | 'measurements', string[]>,
): Derivation[] {
  function textOf({ channel, keys }: Quantity): string {
    const schema = feed.channel(channel)?.schema;
    return spellPath(
      channel,
      keys.map((key, at) => elementName(schema, keys.slice(0, at + 1)) ?? key),
    );
  }
  const quantitiesOf = (ids: string[]) =>
    [...new Set(ids)]
      .slice(0, SEARCHED_CHANNELS)
      .flatMap((id) => quantitiesIn(id, latestOf(feed, id)))
      .filter(({ keys }) => !isBookkeeping(keys));
  const shown = plotted.flatMap(({ channel, path }) => {
    const [keys, json] = [pointerKeys(path), latestOf(feed, channel)];
    const [whole] = quantitiesIn(channel, valueAt(json, keys.slice(0, -1)), keys.slice(0, -1));
    return whole?.keys.length === keys.length - 1 ? whole : quantitiesIn(channel, valueAt(json, keys), keys);
  });
  const measured = quantitiesOf([
    ...plotted.map(({ channel }) => channel).filter((id) => !commands.includes(id)),
    ...measurements,
  ]);
  const all = [...new Map([...shown, ...measured].map((each) => [textOf(each), each])).values()];
  const isQuaternion = ({ keys, width }: Quantity) => width === 4 && QUATERNION.test(keys.at(-1) ?? '');
  const of = (kind: Derivation['kind'], quantities: Quantity[], spell: (text: string) => string | string[]) =>
    quantities
      .slice(0, MOST_OF_A_KIND)
      .map((each) => ({ kind, subject: textOf(each), expressions: [spell(textOf(each))].flat() }));

  const errors = quantitiesOf(commands).flatMap((command) =>
    measurementsOf(command, measured).map((measurement): Derivation => {
      const expression = `${textOf(command)} - ${textOf(measurement)}`;
      return { kind: 'error', subject: expression, expressions: [expression] };
    }),
  );
  return [
    ...errors.slice(0, MOST_OF_A_KIND),
    ...of(
      'length',
      all.filter((each) => each.width > 1 && !isQuaternion(each)),
      (text) => `norm(${text})`,
    ),
    ...of(
      'rate',
      all.filter((each) => !isQuaternion(each)),
      (text) => `rate(${text})`,
    ),
    ...of('angles', all.filter(isQuaternion), (text) =>
      ['roll', 'pitch', 'yaw'].map((angle) => `deg(${angle}(${text}))`),
    ),
  ];
}
