const threeFigures = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const whole = new Intl.NumberFormat('en');

function scaled(value: number, units: readonly (readonly [size: number, name: string])[]): string {
  const [size, name] = units.findLast(([candidate]) => Math.abs(value) >= candidate * 0.9995) ??
    units[0] ?? [1, ''];
  return `${threeFigures.format(value / size)} ${name}`;
}

const DURATION_UNITS = [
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
export const formatRate = (hz: number) => `${threeFigures.format(hz)} Hz`;
export const formatCount = (count: number, noun: string) =>
  `${whole.format(count)} ${noun}${count === 1 ? '' : 's'}`;

/** A measured value, to five significant figures; integers stay exact. */
export const formatNumber = (value: number) =>
  String(Number.isInteger(value) ? value : Number(value.toPrecision(5)));

/** A time of a source, as `mm:ss.mmm`, with hours once there are any. */
export function formatTime(ns: number): string {
  const hours = Math.floor(ns / 3600e9);
  return (hours > 0 ? `${hours}:` : '') + new Date(Math.max(0, ns / 1e6)).toISOString().slice(14, 23);
}

/** A wire name as words: `pending_approval` is "pending approval". */
export const words = (name: string) => name.replaceAll('_', ' ');
