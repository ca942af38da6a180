import { Hand, ArrowLeft, ArrowRight, ChevronDown, ChevronRight, Dot } from 'lucide-react';
import type { WireRecordRow, WireRow } from '#shared/api/queries.ts';
import { formatBytes, formatCount, formatDuration, formatTime } from '#shared/base/format.ts';

const DIRECTIONS = {
  agent: { icon: ArrowRight, label: 'to the world', tone: 'accent' },
  world: { icon: ArrowLeft, label: 'from the world', tone: 'good' },
  approver: { icon: Hand, label: 'from an approver', tone: 'warn' },
  studio: { icon: Dot, label: 'in the studio', tone: 'muted' },
};

interface WireLineProps {
  row: WireRow;
  selected: WireRecordRow | undefined;
  selectedActionId: string | undefined;
  onClick: () => void;
}

function measure({ type, timeNs, pairNs, bytes }: WireRecordRow): string {
  if (pairNs !== undefined) return formatDuration(Math.abs(pairNs - timeNs));
  if (type === 'request') return 'no reply yet';
  return type === 'frame' ? formatBytes(bytes) : '';
}

export function WireLine({ row, selected, selectedActionId, onClick }: WireLineProps) {
  if (row.kind === 'run') {
    const parts = [
      row.frames > 0 && formatCount(row.frames, 'frame'),
      row.heartbeats > 0 && formatCount(row.heartbeats, 'heartbeat'),
    ];
    return (
      <div className="list-row muted wire-run" onClick={onClick}>
        {row.isExpanded ? <ChevronDown /> : <ChevronRight />}
        {parts.filter(Boolean).join(', ')}
      </div>
    );
  }
  const { icon: Icon, label, tone } = DIRECTIONS[row.type === 'connection' ? 'studio' : row.author];
  return (
    <div
      className="list-row mono wire-line"
      data-selected={row.timeNs === selected?.timeNs}
      data-paired={row.pairNs !== undefined && row.pairNs === selected?.timeNs}
      data-of-action={row.actionId !== undefined && row.actionId === selectedActionId}
      data-in-run={row.inRun}
      onClick={onClick}
    >
      <span className="muted">{formatTime(row.timeNs)}</span>
      <Icon className="toned" data-tone={tone} aria-label={label} />
      <span className="clip wire-title" data-fault={row.isFault}>
        {row.title}
        {(row.type === 'result' || row.type === 'error') && <span className="muted"> {row.type}</span>}
      </span>
      <span className="muted clip grow">{row.summary}</span>
      <span className="muted">{measure(row)}</span>
    </div>
  );
}
