import './markers.css';
import { Flag, Pencil } from 'lucide-react';
import { formatTime } from '#shared/base/format.ts';
import { goTo } from '../../sdk/cursor.ts';
import { showDialog } from '../../sdk/dialog.ts';
import { useSource, useSourceInfo } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Empty, ProblemNote } from '../../ui/messages.tsx';
import { beginMarker } from './begin-marker.ts';

export default function MarkersPanel() {
  const { id, markers, markersProblem } = useSourceInfo();
  const fromNs = useSource(({ extent }) => extent?.fromNs ?? 0);
  // A flight recording may have lost its start.
  const held = markers.filter(({ timeNs }) => timeNs >= fromNs);
  const add = (
    <Button icon={Flag} onClick={() => attempt(beginMarker(id))}>
      Add a marker here
    </Button>
  );
  if (markersProblem) return <ProblemNote problem={markersProblem} />;
  if (held.length === 0)
    return (
      <Empty icon={Flag} title="No markers" action={add}>
        A marker pins a note to a moment. Clips and reports take their markers along.
      </Empty>
    );
  return (
    <>
      <div className="toolbar">{add}</div>
      <ul className="fill scroll" aria-label="Markers">
        {held.map((marker) => (
          <li key={marker.id} className="row marker">
            <button type="button" className="grow" onClick={() => goTo(id, marker)}>
              <span className="mono muted">{formatTime(marker.timeNs)}</span> {marker.note}
              {marker.author && <span className="muted marker-author">Reviewer at {marker.author}</span>}
            </button>
            <IconButton
              icon={Pencil}
              label={`Edit the marker at ${formatTime(marker.timeNs)}`}
              onClick={() => showDialog({ kind: 'marker', marker })}
            />
          </li>
        ))}
      </ul>
    </>
  );
}
