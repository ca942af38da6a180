/** The way to a value in JSON: an object's keys, and an array's indices as numbers. */
export type ValuePath = readonly (string | number)[];

const AMBIGUOUS_KEY = /^$|[.[\]"]/;

function join(path: ValuePath, isQuoted: (key: string) => boolean): string {
  return path.reduce<string>((label, key) => {
    if (typeof key === 'number') return `${label}[${key}]`;
    if (isQuoted(key)) return `${label}[${JSON.stringify(key)}]`;
    return label ? `${label}.${key}` : key;
  }, '');
}

/** Such as `pose.p_m[0]`. Two paths may read the same, as `{"a.b": 1}` and `{"a": {"b": 1}}` do. */
export const plainLabel = (path: ValuePath) => join(path, () => false) || 'value';

/** Each path's `preferred` label. Those that would share one get their keys quoted, as in `["a.b"]`, until none do. */
export function distinctLabels(
  paths: ValuePath[],
  preferred: (path: ValuePath) => string = plainLabel,
): string[] {
  let labels = paths.map(preferred);
  const requote = (isQuoted: (key: string) => boolean, wants: (path: ValuePath) => boolean) => {
    const counts = new Map<string, number>();
    for (const label of labels) counts.set(label, (counts.get(label) ?? 0) + 1);
    const next = paths.map((path, index) => {
      const label = labels[index] ?? '';
      return counts.get(label) !== 1 && wants(path) ? join(path, isQuoted) || 'value' : label;
    });
    const hasChanged = next.some((label, index) => label !== labels[index]);
    labels = next;
    return hasChanged;
  };
  const isAmbiguous = (key: string | number) => typeof key === 'string' && AMBIGUOUS_KEY.test(key);
  requote(isAmbiguous, (path) => path.some(isAmbiguous));
  while (
    requote(
      () => true,
      () => true,
    )
  );
  return labels;
}
