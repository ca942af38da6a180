import { Link2, PanelsTopLeft, Unlink2, X } from 'lucide-react';
import { useState } from 'react';
import type { SourceId } from '#shared/api/engine.ts';
import { formatDuration } from '#shared/base/format.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import { ALIGNMENTS, type Alignment } from '#shared/model/alignment.ts';
import { alignmentOf, setManualOffset, switchTo, useManualOffsets } from '../../sdk/shared-timeline.ts';
import { goTo } from '../../sdk/cursor.ts';
import { closeWorld } from '../../sdk/sessions.ts';
import { useSource, useSourceInfo, useSources, viewIdOf } from '../../sdk/source.ts';
import { attempt, showSource } from '../../sdk/studio.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Labelled, NumberInput } from '../../ui/inputs.tsx';
import { Menu, MenuItem, Popover } from '../../ui/overlays.tsx';
import { companionPanels } from '../companions/companion-panels.ts';
import { Lane } from '../../sdk/views/Lane.tsx';
import { ActionMarks, Density, EventMarks, FindingMarks } from './marks.tsx';
import type { Axis } from '../../sdk/feature.ts';
import { shifted } from '../../sdk/time-scale.ts';
import { useLanes } from './use-lanes.ts';

const UNALIGNED =
  'The two have no clock in common, so this one is drawn on an axis of its own. No order between them is implied.';

function OffsetEditor({
  alignment,
  onChange,
}: {
  alignment?: Alignment;
  onChange: (offsetNs: number | undefined) => void;
}) {
  const [typed, setTyped] = useState<number | string | undefined>(alignment && alignment.offsetNs / 1e9);
  const change = (seconds: typeof typed) => {
    setTyped(seconds);
    if (typeof seconds === 'number') onChange(Math.round(seconds * 1e9));
  };
  return (
    <>
      <p>{alignment ? ALIGNMENTS[alignment.by].meaning : UNALIGNED}</p>
      <Labelled label="Its time 0 is, on this timeline, at">
        <NumberInput unit="s" value={typed} onChange={change} />
      </Labelled>
      {alignment?.by === 'manual' && (
        <Button onClick={() => onChange(undefined)}>Remove the manual offset</Button>
      )}
    </>
  );
}

function PanelMenu({ ownId }: { ownId: SourceId }) {
  const source = useSourceInfo();
  const manifest = useSources((sources) => sources[viewIdOf(source.id, ownId)]?.world?.manifest);
  return (
    <Menu
      trigger={
        <Button look="quiet" icon={PanelsTopLeft}>
          Open a panel
        </Button>
      }
    >
      {companionPanels(ownId, source, manifest).map(({ id, title, run }) => (
        <MenuItem key={id} onSelect={run}>
          {title}
        </MenuItem>
      ))}
    </Menu>
  );
}

/** Another source under the one on screen, whose id is `ownId`. It must stand in that other source's context. */
export function OtherSourceLanes({
  ownId,
  view,
  widthPx,
}: {
  ownId: SourceId;
  view: TimeRange;
  widthPx: number;
}) {
  const source = useSourceInfo();
  const { id, name } = source;
  const extent = useSource((state) => state.extent);
  useSources((sources) => sources[ownId]?.extent);
  useManualOffsets();
  const alignment = alignmentOf(ownId, id);
  const shown = alignment ? shifted(view, -alignment.offsetNs) : extent;
  const lanes = useLanes(widthPx, source.file ? shown : undefined, () => shown);

  const go: Axis['go'] = (place) => {
    goTo(id, place);
    showSource(id);
  };
  const axis = shown && { view: shown, endNs: extent?.toNs ?? 0, go };
  const how = alignment
    ? `aligned by ${ALIGNMENTS[alignment.by].title}, ${formatDuration(alignment.offsetNs)}`
    : 'not aligned: no order is implied';
  return (
    <section className="companion" data-aligned={alignment !== undefined} aria-label={name}>
      <header className="row">
        <button
          type="button"
          className="companion-name clip"
          title={`Show ${name}`}
          onClick={() => attempt(switchTo(ownId, id))}
        >
          {name}
        </button>
        <Popover
          label="Alignment"
          trigger={
            <Button look="quiet" icon={alignment ? Link2 : Unlink2}>
              {how}
            </Button>
          }
        >
          <OffsetEditor alignment={alignment} onChange={(offsetNs) => setManualOffset(ownId, id, offsetNs)} />
        </Popover>
        <PanelMenu ownId={ownId} />
        <IconButton icon={X} label={`Close ${name}`} onClick={() => closeWorld(source)} />
      </header>
      <Lane name="Frames, events">
        {lanes && axis && (
          <>
            <Density {...{ axis, lanes }} channels={lanes.channels} />
            <EventMarks axis={axis} events={lanes.events} />
            <FindingMarks axis={axis} findings={lanes.findings} />
          </>
        )}
      </Lane>
      {extent?.sessions.length !== 0 && (
        <Lane name="Actions">{lanes && axis && <ActionMarks axis={axis} actions={lanes.actions} />}</Lane>
      )}
    </section>
  );
}
