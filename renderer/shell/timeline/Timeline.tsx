import './timeline.css';
import { ChevronsDownUp, ChevronsUpDown, Repeat, TextSearch, X } from 'lucide-react';
import { formatDuration, formatTime, formatTimeTo } from '#shared/base/format.ts';
import { cursorNs, goTo, goToEnd } from '../../sdk/cursor.ts';
import { showDialog } from '../../sdk/dialog.ts';
import { Slot } from '../../sdk/registry.tsx';
import { patchSource, useSource, useSourceInfo } from '../../sdk/source.ts';
import { useStudio } from '../../sdk/studio.ts';
import { IconButton } from '../../ui/Button.tsx';
import { Boundary } from '../../ui/Boundary.tsx';
import { shortcutLabel, SHORTCUTS } from '../../sdk/shortcuts.ts';
import { LaneArea } from './LaneArea.tsx';
import { Readouts } from './Readouts.tsx';
import { spanOf } from '../../sdk/time-scale.ts';
import { Transport } from './Transport.tsx';

const SHORT_NS = 10e9;

/** The cursor over the whole source, however far the lanes are zoomed in. */
function Overview() {
  const { id, file } = useSourceInfo();
  const fromNs = useSource(({ extent }) => extent?.fromNs ?? 0);
  const toNs = useSource(({ extent }) => extent?.toNs ?? 0);
  const stepNs = file && toNs - fromNs < SHORT_NS ? 1e7 : 1e8;
  const max = Math.ceil(toNs / stepNs);
  const value = useSource((state) =>
    state.cursor === 'live' || cursorNs(state) >= toNs ? max : Math.round(cursorNs(state) / stepNs),
  );
  return (
    <>
      <input
        type="range"
        className="overview"
        aria-label="Time cursor"
        aria-valuetext={formatTime(value * stepNs)}
        min={Math.floor(fromNs / stepNs)}
        max={max}
        value={value}
        onChange={({ target: { valueAsNumber: steps } }) =>
          steps < max ? goTo(id, { timeNs: steps * stepNs }) : goToEnd(id)
        }
      />
      <span className="mono muted">{formatTimeTo(toNs, toNs < SHORT_NS ? 1e8 : 1e9)}</span>
    </>
  );
}

function RangeTools() {
  const { id } = useSourceInfo();
  const range = useSource((state) => state.range);
  const isLooping = useSource((state) => state.isLooping ?? false);
  if (!range) return null;
  return (
    <div className="row range-tools" title={`${formatTime(range.fromNs)} to ${formatTime(range.toNs)}`}>
      Range {formatDuration(spanOf(range))}
      <IconButton
        icon={Repeat}
        label="Loop the range"
        aria-pressed={isLooping}
        onClick={() => patchSource(id, { isLooping: !isLooping })}
      />
      <Slot name="rangeTools" />
      <IconButton
        icon={X}
        label="Clear the range"
        onClick={() => patchSource(id, { range: undefined, isLooping: false })}
      />
    </div>
  );
}

/** One timeline for a live session, a recording or a log. */
export function Timeline() {
  const areLanesOpen = useStudio((studio) => studio.areLanesOpen);
  return (
    <footer className="timeline">
      <div className="row timeline-bar">
        <Transport />
        <Readouts />
        <Overview />
        <RangeTools />
        <div className="row transport">
          <IconButton
            icon={TextSearch}
            label={`Search and jump (${shortcutLabel(SHORTCUTS.find)})`}
            onClick={() => showDialog({ kind: 'find' })}
          />
          <Slot name="timelineTools" />
          <IconButton
            icon={areLanesOpen ? ChevronsDownUp : ChevronsUpDown}
            label={areLanesOpen ? 'Hide the lanes' : 'Show the lanes'}
            onClick={() => useStudio.setState({ areLanesOpen: !areLanesOpen })}
          />
        </div>
      </div>
      <Boundary>
        <LaneArea isOpen={areLanesOpen} />
      </Boundary>
    </footer>
  );
}
