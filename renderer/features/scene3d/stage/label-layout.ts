import { Vector3, type PerspectiveCamera } from 'three';
import { truncate } from '#shared/base/format.ts';
import type { Tone } from '../../../ui/messages.tsx';

const HEIGHT_PX = 18;
const LIFT_PX = 6;
const CHARACTER_PX = 6.2;
const PADDING_PX = 12;
const MAX_CHARACTERS = 40;
const MAX_LABELS = 48;
/** An optional label needs a thing this large on screen, and this much clear space around it. */
const MIN_THING_PX = 40;
const CLEARANCE_PX = 14;

export interface Label {
  /** Of several labels with one id, the first in rank is shown. */
  id: string;
  text: string;
  note?: string;
  tone?: Tone;
  at: Vector3;
  rank: 'pointed' | 'key' | 'optional';
  /** How large the thing is, for an optional label. */
  sizeM?: number;
  /** How far the thing reaches around `at`. Seen from above, the label keeps clear of that. */
  radiusM?: number;
}

/** `x` and `y` are the middle of the label's lower edge. */
export interface PlacedLabel extends Label {
  x: number;
  y: number;
  width: number;
}

const RANKS: Label['rank'][] = ['pointed', 'key', 'optional'];
const shorten = (text: string) => truncate(text, MAX_CHARACTERS);

/** Chooses the labels that fit. A label that matters moves up out of the way; an optional one is left out. */
export function layOutLabels(
  labels: Label[],
  camera: PerspectiveCamera,
  view: { width: number; height: number },
): PlacedLabel[] {
  const pixelsPerRadian = view.height / 2 / Math.tan((camera.fov * Math.PI) / 360);
  const steepness = camera.getWorldDirection(new Vector3()).z ** 4;
  const placed = new Map<string, PlacedLabel>();
  const collides = ({ x, y, width }: PlacedLabel, gap: number) =>
    [...placed.values()].some(
      (other) =>
        Math.abs(other.x - x) < (other.width + width) / 2 + gap && Math.abs(other.y - y) < HEIGHT_PX + gap,
    );

  for (const label of RANKS.flatMap((rank) => labels.filter((candidate) => candidate.rank === rank))) {
    if (placed.size === MAX_LABELS) break;
    const pxPerM = pixelsPerRadian / camera.position.distanceTo(label.at);
    if (placed.has(label.id) || (label.sizeM ?? Infinity) * pxPerM < MIN_THING_PX) continue;
    const { x, y, z } = label.at.clone().project(camera);
    if (!(Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) <= 1)) continue;

    const text = shorten(label.text);
    const note = label.note && shorten(label.note);
    const width = (text.length + (note ? note.length + 1 : 0)) * CHARACTER_PX + PADDING_PX;
    const liftPx = LIFT_PX + (label.radiusM ?? 0) * pxPerM * steepness;
    const isOptional = label.rank === 'optional';
    const spot = (isOptional ? [0] : [0, 1, 2])
      .map((row) => ({
        ...label,
        text,
        note,
        width,
        x: Math.max(width / 2, Math.min(view.width - width / 2, ((1 + x) * view.width) / 2)),
        y: Math.max(HEIGHT_PX, ((1 - y) * view.height) / 2 - liftPx - row * (HEIGHT_PX + 3)),
      }))
      .find((candidate) => !collides(candidate, isOptional ? CLEARANCE_PX : 2));
    if (spot) placed.set(label.id, spot);
  }
  return [...placed.values()];
}
