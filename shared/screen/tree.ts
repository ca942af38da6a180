// Reads a `dom` or `a11y_tree` payload. AWP does not define one, so the common shapes are all taken.
import { truncate } from '../base/format.ts';
import { isObject, valueAt } from '../base/json.ts';
import { LIMITS } from '../base/limits.ts';

export interface Point {
  x: number;
  y: number;
}

/** In viewport pixels. */
export interface Box extends Point {
  width: number;
  height: number;
}

export interface ScreenNode {
  /** The world's own, or else the node's place among its parent's children. */
  id: string;
  /** The index of its parent, or −1. */
  parent: number;
  depth: number;
  role: string;
  name: string;
  value?: string;
  box?: Box;
  states: string[];
}

/** In document order, so a node's descendants follow it. */
export interface ScreenTree {
  nodes: ScreenNode[];
  url?: string;
  isCut: boolean;
}

type Raw = Record<string, unknown>;

const MAX_TEXT = 300;
const WRAPPERS = ['root', 'tree', 'nodes', 'elements', 'document', 'snapshot'];
const STATES = ['focused', 'checked', 'selected', 'expanded', 'disabled', 'required', 'invalid', 'protected'];

/** The DevTools protocol wraps each value in an object. */
function textOf(value: unknown): string | undefined {
  const inner = isObject(value) ? value.value : value;
  const isText = typeof inner === 'string' || typeof inner === 'number';
  return (isText && truncate(String(inner).trim(), MAX_TEXT)) || undefined;
}

const firstText = (raw: Raw, ...keys: string[]) => keys.map((key) => textOf(raw[key])).find(Boolean);

function boxOf(raw: Raw): Box | undefined {
  const given = raw.box ?? raw.box_px ?? raw.bounds ?? raw.rect ?? raw.bbox ?? raw.boundingBox ?? raw;
  const at = (...keys: string[]) =>
    keys.map((key) => valueAt(given, [key])).find((value) => typeof value === 'number') ?? NaN;
  const [x, y] = [at('0', 'x', 'x_px', 'left'), at('1', 'y', 'y_px', 'top')];
  const width = at('2', 'width', 'width_px', 'w') || at('right') - x;
  const height = at('3', 'height', 'height_px', 'h') || at('bottom') - y;
  return Number.isFinite(x + y + width + height) && width > 0 && height > 0
    ? { x, y, width, height }
    : undefined;
}

/** A node's own keys, over its attributes and properties in any of their spellings. */
function flatten(raw: Raw): Raw {
  const pairs = [raw.attributes ?? raw.attrs, raw.properties].flatMap((more): [unknown, unknown][] => {
    if (!Array.isArray(more)) return isObject(more) ? Object.entries(more) : [];
    return more.flatMap((each: unknown, at): [unknown, unknown][] => {
      if (isObject(each)) return [[each.name, isObject(each.value) ? each.value.value : each.value]];
      return at % 2 === 0 ? [[each, more[at + 1]]] : [];
    });
  });
  return { ...Object.fromEntries(pairs.map(([key, value]) => [String(key), value])), ...raw };
}

function describe(raw: Raw): Pick<ScreenNode, 'role' | 'name' | 'value' | 'box' | 'states'> {
  const all = flatten(raw);
  const listed: unknown[] = Array.isArray(all.states) ? all.states : [];
  const isPassword = all.type === 'password' || all.password === true;
  const isSet = (state: string) =>
    all[state] === true ||
    all[state] === 'true' ||
    listed.includes(state) ||
    (state === 'protected' && isPassword);
  return {
    role: firstText(all, 'role') ?? firstText(all, 'tag', 'tagName', 'nodeName')?.toLowerCase() ?? 'node',
    name:
      firstText(all, 'aria-label', 'label', 'text', 'nodeValue', 'name', 'title', 'alt', 'placeholder') ?? '',
    value: firstText(all, 'value'),
    box: boxOf(raw),
    states: STATES.filter(isSet),
  };
}

const SNAPSHOT_LINE = /^( *)- '?([\w/]+)(?: "((?:[^"\\]|\\.)*)")?((?: \[[^\]]*\])*)'?(?:: ?(.*))?$/;

/** Playwright's ARIA snapshot: a line for each node, such as `- button "Send" [ref=e3] [box=8,40,60,24]`. */
function fromSnapshot(text: string): Raw[] {
  const top = { indent: -1, children: [] as Raw[] };
  const open = [top];
  for (const line of text.split('\n', LIMITS.screenNodes + 1)) {
    const [, spaces = '', role, name, flags = '', value] = SNAPSHOT_LINE.exec(line.slice(0, 2000)) ?? [];
    if (role === undefined) continue;
    const set = new Map(
      [...flags.matchAll(/\[(\w+)(?:=([^\]]*))?\]/g)].map(([, key = '', to = 'true']) => [key, to]),
    );
    const children: Raw[] = [];
    while ((open.at(-1)?.indent ?? -1) >= spaces.length) open.pop();
    open.at(-1)?.children.push({
      ...Object.fromEntries(set),
      ...(name === undefined ? { name: value } : { name, value }),
      role,
      focused: set.has('active'),
      box: set.get('box')?.split(',').map(Number),
      children,
    });
    open.push({ indent: spaces.length, children });
  }
  return top.children;
}

const idOf = (raw: Raw) => firstText(raw, 'nodeId', 'id', 'ref');

/** A flat list is linked by each node's parent, or by its children's ids. */
function link(list: Raw[]): { roots: Raw[]; linked: Map<Raw, Raw[]> } {
  const byId = new Map(list.map((raw) => [idOf(raw), raw]));
  byId.delete(undefined);
  const parents = new Map<Raw | undefined, Raw | undefined>();
  for (const raw of list)
    for (const id of Array.isArray(raw.childIds) ? raw.childIds : []) parents.set(byId.get(textOf(id)), raw);
  const [roots, linked] = [[] as Raw[], new Map(list.map((raw) => [raw, [] as Raw[]]))];
  for (const raw of list) {
    const parent = parents.get(raw) ?? byId.get(firstText(raw, 'parentId', 'parent_id', 'parent'));
    ((parent && linked.get(parent)) ?? roots).push(raw);
  }
  return { roots, linked };
}

const isNode = (raw: Raw) => ['role', 'tag', 'tagName', 'nodeName', 'children'].some((key) => key in raw);

function topOf(payload: unknown): Raw[] {
  if (typeof payload === 'string') return fromSnapshot(payload);
  if (Array.isArray(payload)) return payload.filter(isObject);
  if (!isObject(payload)) return [];
  return isNode(payload) ? [payload] : topOf(WRAPPERS.map((key) => payload[key]).find(Boolean));
}

/** A payload of no known shape has no nodes. */
export function readScreenTree(payload: unknown): ScreenTree {
  const { roots, linked } = link(topOf(payload));
  const nodes: ScreenNode[] = [];
  const ids = new Set<string>();
  const placed = (raws: Raw[], parent: number) =>
    raws.map((raw, place) => ({ raw, parent, place })).reverse();
  const waiting = placed(roots, -1);
  for (let next; nodes.length < LIMITS.screenNodes && (next = waiting.pop());) {
    const { raw, parent, place } = next;
    const above = nodes[parent];
    if (raw.ignored !== true) {
      const wanted = idOf(raw) ?? `${above?.id ?? ''}/${place}`;
      const id = ids.has(wanted) || wanted.length > MAX_TEXT ? `#${nodes.length}` : wanted;
      ids.add(id);
      nodes.push({ id, parent, depth: (above?.depth ?? -1) + 1, ...describe(raw) });
    }
    const nested: unknown[] = [raw.children ?? raw.childNodes ?? []].flat();
    const children = [
      ...nested
        .map((child) => (typeof child === 'string' ? { role: 'text', name: child } : child))
        .filter(isObject),
      ...(linked.get(raw) ?? []),
    ];
    for (const child of placed(children, raw.ignored === true ? parent : nodes.length - 1))
      waiting.push(child);
  }
  return { nodes, url: textOf(valueAt(payload, ['url'])), isCut: waiting.length > 0 };
}

const isText = ({ role }: ScreenNode) => /^(#?text|StaticText|InlineTextBox)$/.test(role);

/** The smallest node at a point. Text stands for the control that it labels. */
export function nodeAt({ nodes }: ScreenTree, { x, y }: Point): ScreenNode | undefined {
  let [found, leastArea] = [undefined as ScreenNode | undefined, Infinity];
  for (const node of nodes) {
    const { box } = node;
    if (!box || x < box.x || y < box.y || x >= box.x + box.width || y >= box.y + box.height) continue;
    if (box.width * box.height <= leastArea) [found, leastArea] = [node, box.width * box.height];
  }
  const parent = found && nodes[found.parent];
  return found && parent?.box && isText(found) && parent.name === found.name ? parent : found;
}

/** A document says that it has the focus too, so the last is the one that is typed into. */
export const focusedNode = ({ nodes }: ScreenTree) =>
  nodes.findLast(({ states }) => states.includes('focused'));

export const nameOfNode = ({ role, name }: ScreenNode) => (name ? `${role} “${truncate(name, 40)}”` : role);

/** The indexes of the rows to show. A search shows each match with its ancestors, whatever is folded. */
export function shownRows({ nodes }: ScreenTree, search: string, folded: ReadonlySet<string>) {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = nodes.map(({ role, name, value = '', states }) => {
    const text = words.length > 0 ? `${role} ${name} ${value} ${states.join(' ')}`.toLowerCase() : '';
    return words.every((word) => text.includes(word));
  });
  const isShown = [...matches];
  if (words.length > 0)
    for (let at = nodes.length - 1; at > 0; at--) {
      const parent = nodes[at]?.parent ?? -1;
      if (isShown[at] && parent >= 0) isShown[parent] = true;
    }
  else
    nodes.forEach(({ parent }, at) => {
      const above = nodes[parent];
      if (above) isShown[at] = isShown[parent] === true && !folded.has(above.id);
    });
  return nodes.flatMap((node, index) =>
    isShown[index] ? [{ node, index, isMatch: matches[index] === true }] : [],
  );
}
