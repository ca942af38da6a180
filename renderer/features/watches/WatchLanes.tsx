import { formatDuration, formatTime } from '#shared/base/format.ts';
import type { Watch } from '#shared/data/watch.ts';
import { showDialog } from '../../sdk/dialog.ts';
import type { LaneProps } from '../../sdk/feature.ts';
import { placeIn } from '../../sdk/time-scale.ts';
import { mistakeText } from '../../sdk/views/ExpressionInput.tsx';
import { Lane, Mark, useLaneQuery } from '../../sdk/views/Lane.tsx';
import { useWatches } from './use-watches.ts';

function WatchLane({ watch, ...props }: LaneProps & { watch: Watch }) {
  const [{ name, expression }, { axis }] = [watch, props];
  const { spans = [], mistake } = useLaneQuery('watch', props, (view) => ({ expression, view })) ?? {};
  const label = (
    <button
      type="button"
      title={`${name}: ${expression}`}
      onClick={() => showDialog({ kind: 'watch', watch })}
    >
      {name}
    </button>
  );
  return (
    <Lane name={name} label={label}>
      {mistake && <span className="muted">{mistakeText(mistake)}</span>}
      {spans.map(({ fromNs, toNs }) => (
        <Mark
          key={fromNs}
          className="lane-span solid"
          style={placeIn(axis.view, fromNs, Math.min(axis.endNs, toNs))}
          label={`${name}, from ${formatTime(fromNs)}${toNs === Infinity ? ' on' : ` for ${formatDuration(toNs - fromNs)}`}`}
          tone="warn"
          onClick={() => axis.go({ timeNs: fromNs })}
        />
      ))}
    </Lane>
  );
}

export const WatchLanes = (props: LaneProps) =>
  useWatches().watches.map((watch) => <WatchLane key={watch.name} watch={watch} {...props} />);
