/** Units by field suffix (AWP-UNI-001), and the pixels of the GUI profile. */
const UNITS = new Map(
  Object.entries({
    m: 'm',
    mps: 'm/s',
    rad: 'rad',
    radps: 'rad/s',
    s: 's',
    ms: 'ms',
    ns: 'ns',
    hz: 'Hz',
    n: 'N',
    nm: 'N·m',
    kg: 'kg',
    px: 'px',
  }),
);

/** A field name without its unit suffix, and the unit: `v_mps` is `v` in m/s. */
export function splitUnit(key: string): { name: string; unit?: string } {
  const at = key.lastIndexOf('_');
  const unit = at > 0 ? UNITS.get(key.slice(at + 1)) : undefined;
  return { name: unit ? key.slice(0, at) : key, unit };
}

/** The unit of the value at a path. An element of an array has the unit of the array. */
export function unitAt(keys: readonly (string | number)[]): string | undefined {
  const named = keys.findLast((key) => !/^\d+$/.test(String(key)));
  return named === undefined ? undefined : splitUnit(String(named)).unit;
}

export const NS_PER_MS = 1e6;

export const toSeconds = (ns: number) => ns / 1e9;
