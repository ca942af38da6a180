import { ChevronDown, ChevronRight } from 'lucide-react';
import { useRef, useState } from 'react';
import { useShallow } from 'zustand/shallow';
import type { SourceId } from '#shared/api/engine.ts';
import { formatDuration, formatTimeTo } from '#shared/base/format.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import { isForeign } from '#shared/data/file-status.ts';
import { alignmentOf, useCompanions, useManualOffsets } from '../../sdk/shared-timeline.ts';
import { cursorNs, goTo } from '../../sdk/cursor.ts';
import {
  patchSource,
  SourceContext,
  sourceState,
  useSource,
  useSourceInfo,
  useSources,
} from '../../sdk/source.ts';
import { features } from '../../sdk/registry.tsx';
import { useSize } from '../../ui/use-size.ts';
import { OtherSourceLanes } from './OtherSourceLanes.tsx';
import { ApprovalMarks, ControlMarks, DecisionMarks, DriveMarks } from './human-marks.tsx';
import { Lane } from '../../sdk/views/Lane.tsx';
import { ActionMarks, Density, EventMarks, FindingMarks, MarkerMarks } from './marks.tsx';
import type { Axis } from '../../sdk/feature.ts';
import { isAtEnd, placeIn, rulerTicks, shifted, spanOf } from '../../sdk/time-scale.ts';
import { useLaneGestures } from './use-lane-gestures.ts';
import { COLUMN_PX, useLanes, viewAt } from './use-lanes.ts';

const TICK_PX = 120;

/** From the earliest to the latest of a source and those that are aligned with it. */
function wholeOf(id: SourceId, others: SourceId[], own = sourceState(id).extent): TimeRange {
  const ranges = [id, ...others].flatMap((each) => {
    const [extent, offsetNs] =
      each === id ? [own, 0] : [sourceState(each).extent, alignmentOf(id, each)?.offsetNs];
    return extent && offsetNs !== undefined ? [shifted(extent, offsetNs)] : [];
  });
  if (ranges.length === 0) return { fromNs: 0, toNs: 1 };
  return {
    fromNs: Math.min(...ranges.map(({ fromNs }) => fromNs)),
    toNs: Math.max(...ranges.map(({ toNs }) => toNs)),
  };
}

/** It alone follows the cursor, so that playing does not draw the lanes again. */
function CursorLine({ view }: { view: TimeRange }) {
  const left = useSource(
    (state) => placeIn(view, state.cursor === 'live' ? (state.extent?.toNs ?? 0) : cursorNs(state)).left,
  );
  return <div className="lane-cursor" style={{ left }} />;
}

export function LaneArea({ isOpen }: { isOpen: boolean }) {
  const source = useSourceInfo();
  const { id, markers, file, kind } = source;
  // A live source asks again by itself; a file does when its companions move the view.
  const isFile = file !== undefined;
  const companions = useCompanions(source);
  const otherIds = companions.map((each) => each.id);
  useManualOffsets();
  const whole = useSources(useShallow(() => wholeOf(id, otherIds)));
  const { zoom, isFollowing, range, endNs, selectedNs } = useSource(
    useShallow((state) => ({
      zoom: state.view,
      isFollowing: state.cursor === 'live' && state.view && state.extent && isAtEnd(state.view, state.extent),
      range: state.range,
      endNs: state.extent?.toNs ?? 0,
      selectedNs: state.selectedAction?.submittedNs,
    })),
  );
  const view = zoom ?? whole;
  const [areChannelsApart, setChannelsApart] = useState(false);
  const [sizeRef, { width }] = useSize();
  const overlay = useRef<HTMLDivElement>(null);
  const lanes = useLanes(
    width,
    // A view that follows the present is asked for at the usual pace, not anew with each of its moves.
    [isFollowing ? zoom && spanOf(zoom) : zoom, otherIds.length > 0 && isFile && whole],
    (extent) => viewAt(sourceState(id), extent) ?? wholeOf(id, otherIds, extent),
  );
  const gestures = useLaneGestures(id, view, whole, () => overlay.current?.getBoundingClientRect());
  if (!isOpen) return null;

  const axis: Axis = { view, endNs, go: (place) => goTo(id, place) };
  const { stepNs, timesNs } = rulerTicks(view, width / TICK_PX);
  const hasRoom = (timeNs: number) => (width * (view.toNs - timeNs)) / spanOf(view) > TICK_PX / 2;
  const {
    channels = [],
    actions = [],
    approvals = [],
    events = [],
    findings = [],
    control = [],
  } = lanes ?? {};
  const { decisions = [], drives = [], driverActions } = lanes ?? {};
  const channelsToggle = (
    <button
      type="button"
      className="row"
      aria-expanded={areChannelsApart}
      onClick={() => setChannelsApart(!areChannelsApart)}
    >
      {isForeign(file) ? 'Topics' : 'Channels'} {areChannelsApart ? <ChevronDown /> : <ChevronRight />}
    </button>
  );
  const fit = zoom && (
    <button
      type="button"
      className="row"
      title="Show it all (0)"
      onClick={() => patchSource(id, { view: undefined })}
    >
      {formatDuration(spanOf(zoom))} · Fit
    </button>
  );
  return (
    <div className="lanes" role="group" aria-label="Timeline lanes" tabIndex={0} {...gestures}>
      <div className="lanes-content">
        <div className="lane-ruler">
          <Lane name="Time" label={fit ?? ''}>
            {timesNs.map((timeNs) => (
              <span key={timeNs} style={{ left: placeIn(view, timeNs).left }}>
                {hasRoom(timeNs) ? formatTimeTo(timeNs, stepNs) : '\u00a0'}
              </span>
            ))}
          </Lane>
        </div>
        <Lane name="Channels" label={channelsToggle}>
          {lanes && !areChannelsApart && <Density {...{ axis, lanes, channels }} />}
        </Lane>
        {lanes &&
          areChannelsApart &&
          channels.map((each) => (
            <Lane key={each.channel} name={each.channel} label={<code>{each.channel}</code>}>
              <Density {...{ axis, lanes }} channels={[each]} />
            </Lane>
          ))}
        {!isForeign(file) && (
          <>
            <Lane name="Actions" label={driverActions ? 'Shadow' : 'Actions'} isTall>
              <ActionMarks {...{ axis, actions, selectedNs }} />
            </Lane>
            {driverActions && driverActions.length > 0 && (
              <Lane name="Driver" isTall>
                <ActionMarks
                  axis={{ ...axis, go: ({ timeNs }) => axis.go({ timeNs }) }}
                  actions={driverActions}
                />
              </Lane>
            )}
            <Lane name="Approvals">
              <ApprovalMarks {...{ axis, approvals }} />
              <DecisionMarks {...{ axis, decisions }} />
            </Lane>
            <Lane name="Events">
              <EventMarks {...{ axis, events }} />
            </Lane>
            <Lane name="Findings">
              <FindingMarks {...{ axis, findings }} />
            </Lane>
            <Lane name="Control">
              <ControlMarks {...{ axis, control }} isOwn={kind === 'live'} />
              <DriveMarks {...{ axis, drives }} />
            </Lane>
          </>
        )}
        {features().map(
          ({ lanes: View }, index) =>
            View && <View key={index} {...{ axis, lanes }} columns={width / COLUMN_PX} />,
        )}
        <Lane name="Markers">
          <MarkerMarks {...{ axis, markers }} />
        </Lane>
        {companions.map((companion) => (
          <SourceContext key={companion.id} value={companion}>
            <OtherSourceLanes ownId={id} view={view} widthPx={width} />
          </SourceContext>
        ))}
        <div className="lanes-overlay" ref={overlay}>
          <div ref={sizeRef} />
          {range && <div className="lane-range" style={placeIn(view, range.fromNs, range.toNs)} />}
          <CursorLine view={view} />
        </div>
      </div>
    </div>
  );
}
