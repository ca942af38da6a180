import { formatDuration, formatTime } from '#shared/base/format.ts';
import { KIND_NAMES, type Thought } from '#shared/reasoning/thought.ts';
import type { LaneProps } from '../../sdk/feature.ts';
import { useSource } from '../../sdk/source.ts';
import { placeIn } from '../../sdk/time-scale.ts';
import { Lane, Mark, useLaneQuery } from '../../sdk/views/Lane.tsx';
import { THOUGHT_LOOK } from '../../sdk/views/Thoughts.tsx';

/** What is shorter is drawn later, and so stays in sight. */
const longestFirst = (a: Thought, b: Thought) => b.endNs - b.startNs - (a.endNs - a.startNs);

function Thoughts(props: LaneProps) {
  const { axis } = props;
  const dock = useSource((state) => state.dock);
  const thoughts = useLaneQuery('thoughtsInView', props, (view) => view) ?? [];
  return (
    <Lane name="Reasoning">
      {thoughts
        .toSorted(longestFirst)
        .map(({ recordNs, kind, name, startNs, endNs, hasFailed, isUnattributed }) => {
          const isInstant = kind === 'note' || kind === 'log';
          const { left, width } = placeIn(axis.view, Math.max(axis.view.fromNs, startNs), endNs);
          const what = isInstant
            ? KIND_NAMES[kind]
            : `${KIND_NAMES[kind]}: ${name}, ${formatDuration(endNs - startNs)},`;
          return (
            <Mark
              key={recordNs}
              className={isInstant ? 'lane-pin' : 'lane-span'}
              style={isInstant ? { left } : { left, width }}
              label={`${what} at ${formatTime(Math.max(0, startNs))}${isUnattributed ? '. It may be another agent’s' : ''}`}
              tone={hasFailed ? 'fault' : isUnattributed ? 'muted' : THOUGHT_LOOK[kind].tone}
              onClick={() => {
                axis.go({ timeNs: Math.ceil(startNs) });
                dock?.open('reasoning');
              }}
            >
              {!isInstant && name}
            </Mark>
          );
        })}
    </Lane>
  );
}

export const ReasoningLane = (props: LaneProps) =>
  useSource(({ extent }) => extent?.hasReasoning) && <Thoughts {...props} />;
