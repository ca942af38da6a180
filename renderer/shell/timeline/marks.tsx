// What stands in the lanes. Each mark is a button that takes the cursor to it.
import { Flag, MessageSquare } from 'lucide-react';
import { useMemo, type CSSProperties } from 'react';
import { type Marker, signedNote } from '#shared/data/marker.ts';
import { isAlarm, type ActionSpan, type Lanes } from '#shared/model/timeline.ts';
import { formatCount, formatTime, words } from '#shared/base/format.ts';
import { ACTION_LOOK } from '../../ui/action-look.ts';
import type { Axis } from '../../sdk/feature.ts';
import { Mark, Pin } from '../../sdk/views/Lane.tsx';
import { packRows } from '../../ui/pack-rows.ts';
import { placeIn, spanOf } from '../../sdk/time-scale.ts';

const MAX_ACTION_ROWS = 3;

/** Where frames are too many to tell apart, columns that hold one or none of them would draw false gaps. */
function levelsOf(frames: Float32Array): number[] {
  const columnsPerFrame = frames.length / frames.reduce((sum, count) => sum + count, 0);
  const radius = columnsPerFrame > 8 ? 0 : Math.min(6, Math.ceil(3 * columnsPerFrame));
  const [first, last] = [frames.findIndex(Boolean), frames.findLastIndex(Boolean)];
  const sums = Array.from(frames, (_, column) => {
    if (column < first || column > last) return 0;
    const near = frames.subarray(Math.max(0, column - radius), column + radius + 1);
    return near.reduce((sum, count) => sum + count, 0) / near.length;
  });
  const peak = Math.max(...sums);
  return sums.map((sum) => sum / peak || 0);
}

/** Each channel is scaled to its own busiest column, so a slow one shows its silences as well as a fast one. */
export function Density({
  axis: { view },
  lanes,
  channels,
}: {
  axis: Axis;
  lanes: Lanes;
  channels: Lanes['channels'];
}) {
  const columns = channels[0]?.frames.length ?? 0;
  const levels = useMemo(() => channels.map(({ frames }) => levelsOf(frames)), [channels]);
  let [bars, gaps, lost] = ['', '', 0];
  for (let column = 0; column < columns; column++) {
    const level = Math.max(...levels.map((each) => each[column] ?? 0));
    const missing = channels.reduce((sum, channel) => sum + (channel.gaps[column] ?? 0), 0);
    if (level > 0) bars += `M${column} 1v-${(0.2 + 0.5 * level).toFixed(2)}h1V1z`;
    if (missing > 0) gaps += `M${column} 0h1v1h-1z`;
    lost += missing;
  }
  const toColumns = (timeNs: number) => (columns * (timeNs - lanes.fromNs)) / spanOf(lanes);
  const box = `${toColumns(view.fromNs)} 0 ${toColumns(view.toNs) - toColumns(view.fromNs) || 1} 1`;
  return (
    <svg className="lane-density" viewBox={box} preserveAspectRatio="none" aria-hidden>
      <path d={bars} />
      {lost > 0 && (
        <path d={gaps} className="lane-gaps">
          <title>{formatCount(lost, 'frame')} lost in view</title>
        </path>
      )}
    </svg>
  );
}

export function ActionMarks({
  axis,
  actions,
  selectedNs,
}: {
  axis: Axis;
  actions: ActionSpan[];
  selectedNs?: number;
}) {
  const rows = packRows(
    actions.map(({ submittedNs, endNs }) => [submittedNs, endNs]),
    MAX_ACTION_ROWS,
  );
  const rowCount = 1 + Math.max(0, ...rows);
  return actions.map(({ submittedNs, id, type, steps, endNs }, index) => {
    const state = steps.at(-1)?.state ?? 'submitted';
    const { tone, icon: Icon } = ACTION_LOOK[state];
    // A failure is shown with its cause, which is known only at its end.
    const timeNs = tone === 'fault' ? (steps.at(-1)?.timeNs ?? submittedNs) : submittedNs;
    const shown = {
      fromNs: Math.max(axis.view.fromNs, submittedNs),
      toNs: Math.min(axis.view.toNs, axis.endNs, endNs),
    };
    const { left, width } = placeIn(axis.view, shown.fromNs, shown.toNs);
    const band = { top: `${(100 * (rows[index] ?? 0)) / rowCount}%`, height: `${100 / rowCount}%` };
    return (
      shown.fromNs <= shown.toNs && (
        <Mark
          key={submittedNs}
          className="lane-action"
          data-selected={submittedNs === selectedNs}
          data-ended={endNs <= axis.view.toNs}
          style={{ width, '--left': left, ...band } as CSSProperties}
          label={`${type}, ${words(state)}, sent at ${formatTime(submittedNs)}`}
          tone={tone}
          onClick={() => axis.go({ timeNs, action: { submittedNs, id } })}
        >
          {steps.map((step, at) => (
            <i
              key={step.timeNs}
              data-tone={ACTION_LOOK[step.state].tone}
              style={placeIn(shown, step.timeNs, steps[at + 1]?.timeNs ?? shown.toNs)}
            />
          ))}
          <span>
            <Icon />
            <span className="clip">{type}</span>
          </span>
        </Mark>
      )
    );
  });
}

export const EventMarks = ({ axis, events }: { axis: Axis; events: Lanes['events'] }) =>
  events.map(({ timeNs, event, detail }) => (
    <Pin
      key={timeNs}
      {...{ axis, timeNs }}
      label={detail === undefined ? words(event) : `The studio: ${detail}`}
      tone={isAlarm(event) ? 'fault' : detail === undefined ? 'teal' : 'warn'}
    />
  ));

export const FindingMarks = ({ axis, findings }: { axis: Axis; findings: Lanes['findings'] }) =>
  findings.map(({ timeNs, rule, title, severity }) => (
    <Pin
      key={`${timeNs}${rule}${title}`}
      {...{ axis, timeNs }}
      label={`${rule}: ${title}`}
      tone={severity === 'error' ? 'fault' : 'warn'}
    />
  ));

export const MarkerMarks = ({ axis, markers }: { axis: Axis; markers: Marker[] }) =>
  markers
    .filter(({ timeNs }) => timeNs >= axis.view.fromNs && timeNs <= axis.view.toNs)
    .map(({ id, timeNs, note, author }) => (
      <Mark
        key={id}
        className="lane-marker"
        style={{ left: placeIn(axis.view, timeNs).left }}
        label={`Marker: ${signedNote({ note, author })}`}
        tone="accent"
        onClick={() => axis.go({ timeNs })}
      >
        {author === undefined ? <Flag /> : <MessageSquare />}
        <span className="clip">{note}</span>
      </Mark>
    ));
