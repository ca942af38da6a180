// Where the window was left.
import { readFileSync } from 'node:fs';
import Type, { type Static } from 'typebox';
import { Check } from 'typebox/schema';
import writeFileAtomic from 'write-file-atomic';
import { clamp } from '#shared/base/clamp.ts';
import { valueAt } from '#shared/base/json.ts';

const HEADER = { format: 'awp-studio.window', version: 1 };

const Coordinate = Type.Integer({ minimum: -1e6, maximum: 1e6 });
const Length = Type.Integer({ minimum: 1, maximum: 1e6 });
const Bounds = Type.Object({ x: Coordinate, y: Coordinate, width: Length, height: Length });
const Place = Type.Object({ bounds: Bounds, isMaximized: Type.Boolean() });
type Bounds = Static<typeof Bounds>;
type Place = Static<typeof Place>;

function readJson(path: string): unknown {
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}

/** Nothing if the file is missing, damaged or of another version. */
export function readPlace(path: string): Place | undefined {
  const saved = readJson(path);
  return valueAt(saved, ['version']) === HEADER.version && Check(Place, saved) ? saved : undefined;
}

/** A damaged file is replaced, and a newer studio's is left alone. */
export function savePlace(path: string, place: Place): void {
  if (Number(valueAt(readJson(path), ['version'])) > HEADER.version) return;
  writeFileAtomic.sync(path, `${JSON.stringify({ ...HEADER, ...place })}\n`, { fsync: false });
}

/** Shrinks and moves `bounds` no more than it takes to lie inside `area`. */
export function fitInto(area: Bounds, bounds: Bounds): Bounds {
  const [width, height] = [Math.min(bounds.width, area.width), Math.min(bounds.height, area.height)];
  return {
    x: clamp(bounds.x, area.x, area.x + area.width - width),
    y: clamp(bounds.y, area.y, area.y + area.height - height),
    width,
    height,
  };
}
