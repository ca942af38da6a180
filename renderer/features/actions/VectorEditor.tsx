import { unitAt } from '#shared/awp/units.ts';
import { NumberInput, type Typed } from '../../ui/inputs.tsx';
import type { EditorProps } from './form-context.ts';

const COMPONENTS = ['x', 'y', 'z', 'w'];

export const asTyped = (value: unknown): Typed =>
  value === undefined || typeof value === 'number' || typeof value === 'string'
    ? value
    : JSON.stringify(value);

interface VectorProps extends Pick<EditorProps, 'keys' | 'value' | 'onChange'> {
  length: number;
  names?: string[];
  /** The envelope's bounds for each element. */
  limits?: [min: number, max: number][];
}

/** Numbers side by side. An element left empty is null, which fails validation: it is never taken for 0. */
export function VectorEditor({ keys, length, names, value, limits, onChange }: VectorProps) {
  const values = Array.from(
    { length },
    (_, index): unknown => (Array.isArray(value) ? value[index] : null) ?? null,
  );
  const isSpatial = length === 3 || (length === 4 && keys.at(-1) === 'q');
  const columns = names ? 1 : Math.min(length, 4);
  const set = (index: number, next: Typed) => {
    const changed = values.with(index, next ?? null);
    onChange(changed.every((item) => item === null) ? undefined : changed);
  };
  return (
    <div
      className="vector"
      data-named={names && true}
      style={{ gridTemplateColumns: `repeat(${columns}, minmax(0, 1fr))` }}
    >
      {values.map((item, index) => {
        const component = names?.[index] ?? (isSpatial ? COMPONENTS[index] : undefined);
        const [min, max] = limits?.[index] ?? [];
        const isOutside = typeof item === 'number' && (item < (min ?? item) || item > (max ?? item));
        return (
          <div key={index}>
            <NumberInput
              aria-label={`${keys.join('.')} ${component ?? index}`}
              // A bare index would pass for the value.
              prefix={component ?? `[${index}]`}
              unit={unitAt(keys)}
              value={asTyped(item ?? undefined)}
              onChange={(next) => set(index, next)}
            />
            {min !== undefined && (
              <small
                className="toned clip"
                data-tone={isOutside ? 'warn' : 'muted'}
                title="The envelope’s limits"
              >
                {isOutside && 'outside '}
                {min} to {max}
              </small>
            )}
          </div>
        );
      })}
    </div>
  );
}
