import { elementNames } from '../base/element-names.ts';
import { isObject, valueAt } from '../base/json.ts';
import { formatNumber } from '../base/format.ts';
import { LIMITS } from '../base/limits.ts';
import { ExpressionError } from './error.ts';
import type { Feed } from './feed.ts';
import { examplesOf, numberedKeys, splitChannel } from './names.ts';
import { parseExpression } from './parse.ts';
import { SIGNATURES } from './signatures.ts';
import { spellKey, spellPath } from './spelling.ts';

/** `insert` takes the place of the text from `from` up to the caret. */
export interface Completion {
  label: string;
  detail: string;
  insert: string;
  from: number;
}

const MOST_COMPLETIONS = 50;
const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
/** A path, and then the start of one more key. */
const OPEN_PATH = new RegExp(
  String.raw`(?<![\w$.])((?:channel\(${QUOTED}\)|[A-Za-z_$][\w$]*)(?:\.[A-Za-z_$][\w$]*|\[(?:\d+|${QUOTED})\])*)(\.[\w$]*|\[\d*)$`,
);
const OPEN_NAME = /(?:channel\("([^"]*)|(?<![\w$.\])])([A-Za-z_$][\w$.]*|))$/;

function summary(value: unknown): string {
  if (typeof value === 'number') return formatNumber(value);
  if (Array.isArray(value)) return `${value.length} elements`;
  return isObject(value)
    ? `{${Object.keys(value).slice(0, 4).join(', ')}}`
    : JSON.stringify(value).slice(0, 40);
}

/** Those that begin with what was typed, or failing any, those that hold it. */
function matching(all: Completion[], typed: string): Completion[] {
  const placeIn = ({ label }: Completion) => label.toLowerCase().indexOf(typed.toLowerCase());
  const beginning = all.filter((each) => placeIn(each) === 0);
  return beginning.length > 0 ? beginning : all.filter((each) => placeIn(each) > 0);
}

function keysAfter(feed: Feed, path: string, from: number): Completion[] {
  try {
    const node = parseExpression(path);
    const { id, keys: written } = node.type === 'path' ? splitChannel(feed, node) : { id: '', keys: [] };
    const channel = feed.channel(id);
    if (!channel) return [];
    const keys = numberedKeys(channel, written);
    const names = elementNames(channel.schema, keys);
    const parents = examplesOf(channel).map((json) => valueAt(json, keys));
    const children = parents.flatMap((parent): [string, unknown][] =>
      Array.isArray(parent)
        ? Object.entries(parent.slice(0, MOST_COMPLETIONS))
        : Object.entries(isObject(parent) ? parent : {}),
    );
    return [...new Map(children)].map(([key, child]) => {
      const label = names[Number(key)] ?? key;
      return { label, detail: summary(child), insert: spellKey(label), from };
    });
  } catch (error) {
    if (error instanceof ExpressionError) return [];
    throw error;
  }
}

/** What could follow the text before the caret. */
export function complete(feed: Feed, before: string): Completion[] {
  if (before.length > LIMITS.expressionCharacters) return [];
  const [, path, partial = ''] = OPEN_PATH.exec(before) ?? [];
  const keys =
    path === undefined
      ? []
      : matching(keysAfter(feed, path, before.length - partial.length), partial.slice(1));
  const open = OPEN_NAME.exec(before);
  const isInText = open?.[1] === undefined && before.replace(new RegExp(QUOTED, 'g'), '').includes('"');
  if (!open || isInText) return isInText ? [] : keys.slice(0, MOST_COMPLETIONS);

  const from = open.index;
  const channels = feed.channelIds.map((id) => ({
    label: id,
    detail: 'channel',
    insert: spellPath(id),
    from,
  }));
  const functions = Object.entries(SIGNATURES).map(([label, [, detail]]) => ({
    label,
    detail,
    insert: `${label}(`,
    from,
  }));
  const names = matching(
    open[1] === undefined ? [...channels, ...functions] : channels,
    open[1] ?? open[2] ?? '',
  );
  return [...keys, ...names].slice(0, MOST_COMPLETIONS);
}
