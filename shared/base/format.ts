import { clamp } from './clamp.ts';

/** The first `Intl.NumberFormat` of a process takes 15 ms to make, and most commands need none. */
function numberFormat(options?: Intl.NumberFormatOptions): (value: number) => string {
  let made: Intl.NumberFormat | undefined;
  return (value) => (made ??= new Intl.NumberFormat('en', options)).format(value);
}

const threeFigures = numberFormat({ maximumSignificantDigits: 3 });
const grouped = numberFormat();
const whole = (count: number) => (count < 1000 ? String(count) : grouped(count));

function scaled(value: number, units: readonly (readonly [size: number, name: string])[]): string {
  const [size, name] = units.findLast(([candidate]) => Math.abs(value) >= candidate * 0.9995) ??
    units[0] ?? [1, ''];
  return `${threeFigures(value / size)} ${name}`;
}

const DURATION_UNITS = [
  [1, 'ns'],
  [1e3, 'µs'],
  [1e6, 'ms'],
  [1e9, 's'],
  [60e9, 'min'],
  [3600e9, 'h'],
] as const;
const BYTE_UNITS = [
  [1, 'B'],
  [1e3, 'kB'],
  [1e6, 'MB'],
  [1e9, 'GB'],
] as const;

export const formatDuration = (ns: number) => (ns === 0 ? '0 ms' : scaled(ns, DURATION_UNITS));
export const formatBytes = (bytes: number) => scaled(bytes, BYTE_UNITS);
export const formatRate = (hz: number) => `${threeFigures(hz)} Hz`;
export const formatCount = (count: number, noun: string) =>
  `${whole(count)} ${noun}${count === 1 ? '' : 's'}`;

/**
 * A measured value, to five significant figures. Integers stay exact as far as a double holds them, and a large value
 * keeps its thousandths, which are the millimetres of a place on a map.
 */
export function formatNumber(value: number): string {
  if (Math.abs(value) > Number.MAX_SAFE_INTEGER && Number.isFinite(value))
    return Number(value.toPrecision(5)).toExponential();
  return String(Number(Math.abs(value) < 1e4 ? value.toPrecision(5) : value.toFixed(3)));
}

/** A time of a source, as `mm:ss.mmm`, with hours once there are any. */
export function formatTime(ns: number): string {
  const hours = Math.floor(ns / 3600e9);
  return (hours > 0 ? `${hours}:` : '') + new Date(Math.max(0, ns / 1e6)).toISOString().slice(14, 23);
}

/** A wire name as words: `pending_approval` is "pending approval". */
export const words = (name: string) => name.replaceAll('_', ' ');

/** As `formatTime`, with as many decimals as tell apart times that are `resolutionNs` apart. */
export function formatTimeTo(ns: number, resolutionNs: number): string {
  const decimals = clamp(9 - Math.floor(Math.log10(resolutionNs)), 0, 9);
  const rounded = Math.max(0, Math.round(ns));
  const fraction = String(rounded % 1e9)
    .padStart(9, '0')
    .slice(0, decimals);
  return formatTime(rounded - (rounded % 1e9)).slice(0, -4) + (fraction && `.${fraction}`);
}

/** Reads `1:02:03.5`, `2:03` or `3.5s`. */
export function parseTime(text: string): number | undefined {
  const match = /^(?:(?:(\d+):)?(\d+):)?(\d+(?:\.\d*)?)\s*s?$/.exec(text.trim());
  if (!match) return undefined;
  const [, hours = 0, minutes = 0, seconds] = match;
  return Math.round(((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1e9);
}

/** At most so many characters, of which the last says if there were more. */
export const truncate = (text: string, characters: number) =>
  text.length > characters ? `${text.slice(0, characters - 1)}…` : text;

/** One line, in which a world's text cannot drive a terminal. */
export const printable = (text: string) => text.replace(/[\p{Cc}\u2028\u2029]/gu, ' ');
