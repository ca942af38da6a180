// How an action is drawn on a screenshot. The window and the report draw the same paths.
import type { ActionSubmit } from '../awp/schemas/action.ts';
import type { WorldManifest } from '../awp/schemas/manifest.ts';
import { clamp } from '../base/clamp.ts';
import { printable, truncate, words } from '../base/format.ts';
import { numberAt, textAt } from '../base/json.ts';
import { holdsRedaction } from '../data/redaction.ts';
import type { ActionView } from '../model/action-view.ts';
import { secretParamsOf, type Size } from './profile.ts';
import {
  focusedNode,
  nameOfNode,
  nodeAt,
  type Box,
  type Point,
  type ScreenNode,
  type ScreenTree,
} from './tree.ts';

/** In viewport pixels. With no place, it is only a caption. */
export interface ScreenMark {
  label: string;
  at?: Point;
  /** How many rings are drawn at its place: none for a move. */
  clicks?: number;
  scroll?: Point;
  /** What was under the pointer, or had the focus. */
  target?: { name: string; box?: Box };
}

export interface Screenshot {
  timeNs: number;
  /** Where the cursor shows it together with its tree, which may have come a moment later. */
  cursorNs: number;
}

export interface ScreenStep {
  action: ActionView;
  mark: ScreenMark;
  /** The screenshot that it rested on, and the first after its end. */
  before?: Screenshot;
  after?: Screenshot;
}

const MAX_QUOTED = 48;
const CLICKS = ['click', 'double click', 'triple click'];

const capitalized = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
const quoted = (text: string) => truncate(printable(text), MAX_QUOTED);

const isWholePage = ({ role }: ScreenNode) => /^((Root)?WebArea|#?document|html|body)$/.test(role);

function scrollWords({ x, y }: Point): string {
  const way = (by: number, more: string, less: string) =>
    by === 0 ? [] : [`${by > 0 ? more : less} ${Math.round(Math.abs(by))} px`];
  return `Scroll ${[...way(y, 'down', 'up'), ...way(x, 'right', 'left')].join(', ')}`.trim();
}

/** `tree` is the one that the action rested on. Params come from an agent, and may be anything. */
export function markOf(
  { type, params }: Pick<ActionSubmit, 'type' | 'params'>,
  manifest: WorldManifest | undefined,
  tree?: ScreenTree,
): ScreenMark {
  const [x, y] = [numberAt(params, 'x_px'), numberAt(params, 'y_px')];
  const at = x !== undefined && y !== undefined ? { x, y } : undefined;
  const isSecret = secretParamsOf(manifest).some((secret) => secret.type === type);
  const node = tree && (at ? nodeAt(tree, at) : (isSecret || type === 'key_input') && focusedNode(tree));
  const target = node && !isWholePage(node) ? { name: nameOfNode(node), box: node.box } : undefined;

  if (isSecret || (type === 'key_input' && holdsRedaction(params))) return { label: 'Type a secret', target };
  if (type === 'key_input') {
    const keys = Array.isArray(params.keys) ? params.keys.filter((key) => typeof key === 'string') : [];
    const text = textAt(params, 'text');
    return {
      label: text === undefined ? `Press ${quoted(keys.join('+'))}` : `Type “${quoted(text)}”`,
      target,
    };
  }
  if (type === 'pointer_click') {
    const clicks = clamp(Math.round(numberAt(params, 'clicks') ?? 1), 1, CLICKS.length);
    const button = ['middle', 'right'].find((name) => name === params.button);
    return { label: capitalized([button, CLICKS[clicks - 1]].filter(Boolean).join(' ')), at, clicks, target };
  }
  if (type === 'scroll') {
    const scroll = { x: numberAt(params, 'dx_px') ?? 0, y: numberAt(params, 'dy_px') ?? 0 };
    return { label: scrollWords(scroll), at, scroll };
  }
  if (type === 'navigate') return { label: `Go to ${quoted(textAt(params, 'url') ?? '')}` };
  return { label: type === 'pointer_move' ? 'Move the pointer' : capitalized(words(type)), at, target };
}

export const describeMark = ({ label, target }: ScreenMark) => (target ? `${label} · ${target.name}` : label);

/**
 * An SVG path in viewport pixels, and where the label goes, as CSS for a box that covers the picture. `unit` is the
 * viewport pixels in one pixel of the display, so that a mark has the same size at any zoom.
 */
export function drawMark(mark: ScreenMark, { width, height }: Size, unit: number) {
  const { clicks = 0, scroll, target } = mark;
  const at = mark.at ?? (scroll && { x: width / 2, y: height / 2 });
  const box = target?.box;
  const parts = box ? [`M${box.x} ${box.y}h${box.width}v${box.height}h${-box.width}z`] : [];
  if (at) {
    const arm = 4 * unit;
    parts.push(`M${at.x - arm} ${at.y}h${2 * arm}M${at.x} ${at.y - arm}v${2 * arm}`);
    for (let ring = 0; ring < clicks; ring++) {
      const r = (10 + 5 * ring) * unit;
      parts.push(`M${at.x - r} ${at.y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`);
    }
  }
  if (at && scroll && (scroll.x !== 0 || scroll.y !== 0)) {
    const angle = Math.atan2(scroll.y, scroll.x);
    const step = (turn: number, length: number) =>
      `${Math.cos(angle + turn) * length * unit} ${Math.sin(angle + turn) * length * unit}`;
    parts.push(`M${at.x} ${at.y}l${step(0, 36)}m${step(2.6, 10)}l${step(2.6, -10)}l${step(-2.6, 10)}`);
  }

  const isOutside = at !== undefined && (at.x < 0 || at.y < 0 || at.x >= width || at.y >= height);
  const anchor = at ?? (box && { x: box.x + box.width / 2, y: box.y + box.height / 2 });
  const gap = at ? (scroll ? 42 : 12 + 5 * clicks) * unit : (box?.height ?? 0) / 2 + 4 * unit;
  const isAbove = !anchor || anchor.y > height * 0.7;
  const left = 100 * clamp((anchor?.x ?? width / 2) / width, 0, 1);
  const top = anchor ? 100 * clamp((anchor.y + (isAbove ? -gap : gap)) / height, 0, 1) : 97;
  return {
    path: parts.join(''),
    label: isOutside ? `${mark.label}, off the screen` : mark.label,
    // Shifted by its own share of the way across, a label never leaves the picture.
    place: { left: `${left}%`, top: `${top}%`, translate: `${-left}% ${isAbove ? -100 : 0}%` },
  };
}
