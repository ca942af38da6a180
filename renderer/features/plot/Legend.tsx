import { Pencil, TriangleAlert, X } from 'lucide-react';
import { useMemo } from 'react';
import { tellingParts } from '#shared/base/telling-parts.ts';
import type { Mistake } from '#shared/expressions/error.ts';
import { mistakeText } from '../../sdk/views/ExpressionInput.tsx';
import { IconButton } from '../../ui/Button.tsx';
import { seriesToken } from '../../ui/colors.ts';
import { DerivedPopover, type LinesProps } from './DerivedPopover.tsx';
import { lineKey } from '../../sdk/panel.ts';

interface LegendProps extends LinesProps {
  labels: string[];
  values: (string | undefined)[];
  mistakes: (Mistake | undefined)[];
  /** The first line is the other axis. */
  isXy: boolean;
}

export function Legend({ lines, onLines, labels, values, mistakes, isXy }: LegendProps) {
  const parts = useMemo(() => tellingParts(labels), [labels]);
  const hasDerived = lines.some((line) => 'expression' in line);
  return (
    <ul className="plot-legend" aria-label="Signals" data-wide={hasDerived}>
      {lines.map((line, index) => {
        const [label = '', mistake, isX] = [labels[index], mistakes[index], isXy && index === 0];
        return (
          <li key={lineKey(line)} className="row">
            <span
              className="plot-swatch"
              style={{ background: `var(--${isX ? 'muted' : seriesToken(index)})` }}
              data-number={isX ? 'x' : index + 1}
            />
            <span className="muted plot-label" title={label}>
              {parts[index]?.map(({ text, isTelling }, at) => (
                <span key={at} data-telling={isTelling}>
                  {text}
                </span>
              ))}
            </span>
            {mistake ? (
              <span className="row toned plot-mistake" data-tone="warn" title={mistakeText(mistake)}>
                <TriangleAlert />
                <span className="clip">{mistake.title}</span>
              </span>
            ) : (
              <output className="mono clip grow" aria-live="off">
                {values[index] ?? '–'}
              </output>
            )}
            <span className="plot-line-tools">
              {isXy && !isX && (
                <button
                  type="button"
                  className="button quiet icon"
                  aria-label={`Use ${label} as x`}
                  title="Use as x"
                  onClick={() => onLines([line, ...lines.toSpliced(index, 1)])}
                >
                  x
                </button>
              )}
              {'expression' in line && (
                <DerivedPopover
                  {...{ lines, onLines }}
                  edited={line.expression}
                  trigger={<IconButton icon={Pencil} label={`Change ${label}`} />}
                />
              )}
              <IconButton
                icon={X}
                label={`Remove ${label}`}
                onClick={() => onLines(lines.toSpliced(index, 1))}
              />
            </span>
          </li>
        );
      })}
    </ul>
  );
}
