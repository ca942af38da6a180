import type { EnvelopeCheck, ParamRow } from './inbox.ts';
import type { Vec3 } from '../../awp/schemas/common.ts';
import type { Envelope } from '../../awp/schemas/manifest.ts';
import { unitAt } from '../../awp/units.ts';
import { toPointer, valueAt } from '../../base/json.ts';
import { isNumbers } from '../../codecs/json.ts';

const TOKENS = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:]+/g;

/** Every value in valid JSON text. It is not parsed, which would round numbers and drop a repeated key. */
export function paramRows(json: string, limit = Infinity): ParamRow[] {
  const rows: ParamRow[] = [];
  const keys: (string | number)[] = [];
  let isKey = false;
  for (const [text] of json.matchAll(TOKENS)) {
    if (rows.length >= limit) break;
    const last = keys.at(-1);
    if (text === '{' || text === '[') keys.push(text === '[' ? 0 : '');
    else if (text === '}' || text === ']') keys.pop();
    else if (text === ',' && typeof last === 'number') keys[keys.length - 1] = last + 1;
    else if (isKey) keys[keys.length - 1] = JSON.parse(text) as string;
    else if (text !== ',' && text !== ':' && last !== undefined)
      rows.push({ path: toPointer(keys), text, unit: unitAt(keys) });
    isKey = text === '{' || (text === ',' && typeof last === 'string');
  }
  return rows;
}

const MAX_VECTOR_ROWS = 8;

/** For reading: the rows of a short list that holds only numbers become one. */
export function joinVectors(rows: ParamRow[]): ParamRow[] {
  const joined: ParamRow[] = [];
  for (let at = 0, row = rows[0]; row; row = rows[at]) {
    const path = row.path.replace(/\/0$/, '');
    const next = rows.slice(at, at + MAX_VECTOR_ROWS + 1);
    const outside = next.findIndex((each) => !each.path.startsWith(`${path}/`));
    const items = outside < 0 ? next : next.slice(0, outside);
    const isVector =
      items.length > 0 &&
      items.length <= MAX_VECTOR_ROWS &&
      items.every((item, index) => item.path === `${path}/${index}` && /^[-\d]/.test(item.text));
    joined.push(isVector ? { ...row, path, text: `[${items.map(({ text }) => text).join(', ')}]` } : row);
    at += isVector ? items.length : 1;
  }
  return joined;
}

const metres = (value: number) => `${Number(value.toPrecision(3))} m`;

function checkPosition(
  path: string,
  point: Vec3,
  frame: unknown,
  { frame: own, aabb_m: [least, most] }: NonNullable<Envelope['spatial']>,
): EnvelopeCheck {
  if (frame !== own)
    return { path, verdict: 'unknown', text: `It is not given in ${own}, the frame of the envelope.` };
  const margins = point.map((value, axis) =>
    Math.min(value - (least[axis] ?? NaN), (most[axis] ?? NaN) - value),
  );
  const margin = Math.min(...margins);
  const axis = 'xyz'.charAt(margins.indexOf(margin));
  return margin >= 0
    ? { path, verdict: 'inside', text: `${metres(margin)} inside the envelope, nearest in ${axis}.` }
    : { path, verdict: 'outside', text: `${metres(-margin)} outside the envelope in ${axis}.` };
}

/** Where each position, speed and force in the params lies against an envelope. */
export function envelopeChecks(value: unknown, envelope: Envelope, keys: string[] = []): EnvelopeCheck[] {
  const path = toPointer(keys);
  const unit = unitAt(keys) ?? '';
  const limit = unit === 'm/s' ? envelope.max_velocity_mps : unit === 'N' ? envelope.max_force_n : undefined;
  const size = isNumbers<Vec3>(value, 3) ? Math.hypot(...value) : value;
  if (limit !== undefined && typeof size === 'number') {
    const text = `${Math.round((100 * Math.abs(size)) / limit)}% of the limit of ${limit} ${unit}.`;
    return [{ path, verdict: Math.abs(size) <= limit ? 'inside' : 'outside', text }];
  }
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, child]: [string, unknown]) =>
    key === 'p_m' && envelope.spatial && isNumbers<Vec3>(child, 3)
      ? checkPosition(`${path}/p_m`, child, valueAt(value, ['frame']), envelope.spatial)
      : envelopeChecks(child, envelope, [...keys, key]),
  );
}
