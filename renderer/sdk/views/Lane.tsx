// A lane of the timeline, and what stands in it. Each mark is a button that takes the cursor to it.
import { useState, type ComponentProps, type ReactNode } from 'react';
import type { QueryArgs, QueryName, QueryResult } from '#shared/api/queries.ts';
import { formatTime } from '#shared/base/format.ts';
import { valueAt } from '#shared/base/json.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { Tone } from '../../ui/messages.tsx';
import type { Axis, LaneProps } from '../feature.ts';
import { query, useWatch } from '../query.ts';
import { useSourceInfo } from '../source.ts';
import { placeIn } from '../time-scale.ts';

export function Lane({
  name,
  label = name,
  isTall,
  children,
}: {
  name: string;
  label?: ReactNode;
  isTall?: boolean;
  children?: ReactNode;
}) {
  return (
    <div className="lane" data-tall={isTall} role="group" aria-label={`${name} lane`}>
      <div className="lane-label clip" title={name}>
        {label}
      </div>
      <div className="lane-body">{children}</div>
    </div>
  );
}

export function Mark({ label, tone, ...props }: ComponentProps<'button'> & { label: string; tone: Tone }) {
  return <button type="button" tabIndex={-1} title={label} aria-label={label} data-tone={tone} {...props} />;
}

export function Pin({
  axis,
  timeNs,
  label,
  tone,
}: {
  axis: Axis;
  timeNs: number;
  label: string;
  tone: Tone;
}) {
  const { left } = placeIn(axis.view, timeNs);
  return (
    <Mark
      className="lane-pin"
      style={{ left }}
      label={`${label} at ${formatTime(timeNs)}`}
      tone={tone}
      onClick={() => axis.go({ timeNs })}
    />
  );
}

/** The answer to a query about what a lane has in view, wherever the cursor is. */
export function useLaneQuery<Name extends QueryName>(
  name: Name,
  { axis: { view, endNs }, columns }: LaneProps,
  argsFor: (view: TimeRange & { columns: number }) => QueryArgs<Name>,
): QueryResult<Name> | undefined {
  const { id } = useSourceInfo();
  const [result, setResult] = useState<QueryResult<Name>>();
  const args = argsFor({ fromNs: view.fromNs, toNs: view.toNs, columns });
  // The end moves with each of the timeline's own answers, which sets the pace.
  useWatch([name, args, endNs], { on: [], intervalMs: 0, ignoresCursor: true }, async (_, isCurrent) => {
    const answer = await query(id, name, args, 'live');
    if (isCurrent()) setResult(() => answer);
    return valueAt(answer, ['isComplete']) === false;
  });
  return result;
}
