import { Copy, X } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { WireRecordRow } from '#shared/api/queries.ts';
import { formatDuration } from '#shared/base/format.ts';
import { decodeJsonExactly } from '#shared/codecs/json.ts';
import { messageOf } from '#shared/base/problem.ts';
import type { StudioRecord } from '#shared/data/records.ts';
import { useQuery } from '../../sdk/query.ts';
import { attempt } from '../../sdk/studio.ts';
import { IconButton } from '../../ui/Button.tsx';
import { FrameHeaderLine } from '../../ui/FrameBytes.tsx';
import { HexView } from '../../ui/HexView.tsx';
import { Segmented } from '../../ui/inputs.tsx';
import { JsonTree } from '../../ui/JsonTree.tsx';
import { Loading } from '../../ui/messages.tsx';

function contentOf(record: StudioRecord): { bytes: Uint8Array; json?: unknown; fault?: string } {
  const bytes =
    record.kind === 'frame'
      ? record.frame.payload
      : new TextEncoder().encode(record.kind === 'message' ? record.text : JSON.stringify(record));
  try {
    return { bytes, json: decodeJsonExactly(bytes) };
  } catch (error) {
    return { bytes, fault: record.kind === 'frame' ? undefined : messageOf(error) };
  }
}

/** One record in full, and a way to the other half of its exchange. */
export function WireDetail({ row, onClose }: { row: WireRecordRow; onClose: () => void }) {
  const { timeNs, pairNs = timeNs } = row;
  const ownHalf = pairNs < timeNs ? 'reply' : 'request';
  const [half, setHalf] = useState<'request' | 'reply'>(ownHalf);
  const [format, setFormat] = useState<'json' | 'hex'>('json');
  const record = useQuery('record', { timeNs: half === ownHalf ? timeNs : pairNs }, { on: [] });
  const content = useMemo(() => record && contentOf(record), [record]);
  const isJson = content?.json !== undefined;

  return (
    <aside className="panel wire-detail" aria-label="Message detail">
      <div className="toolbar">
        {pairNs !== timeNs && (
          <Segmented
            label="Half"
            value={half}
            options={[
              { value: 'request', label: 'Request' },
              { value: 'reply', label: 'Reply' },
            ]}
            onChange={setHalf}
          />
        )}
        <span className="muted clip grow">
          {pairNs === timeNs ? row.title : formatDuration(Math.abs(pairNs - timeNs))}
        </span>
        <Segmented
          label="Format"
          disabled={!isJson}
          value={isJson ? format : 'hex'}
          options={[
            { value: 'json', label: 'JSON' },
            { value: 'hex', label: 'Hex' },
          ]}
          onChange={setFormat}
        />
        <IconButton
          icon={Copy}
          label="Copy"
          disabled={!isJson}
          onClick={() => attempt(navigator.clipboard.writeText(new TextDecoder().decode(content?.bytes)))}
        />
        <IconButton icon={X} label="Close the detail" onClick={onClose} />
      </div>
      {record?.kind === 'frame' && <FrameHeaderLine frame={record.frame} />}
      {record?.kind === 'message' && record.redacted && (
        <p className="muted wire-remark">Redacted before storing: {record.redacted.join(', ')}</p>
      )}
      {row.isFault && !content?.fault && half === ownHalf && (
        <p className="toned wire-remark" data-tone="fault">
          {row.summary}
        </p>
      )}
      {content?.fault && (
        <p className="toned wire-remark" data-tone="fault">
          {content.fault}
        </p>
      )}
      {!content ? (
        <Loading />
      ) : isJson && format === 'json' ? (
        <JsonTree label="Message as JSON" value={content.json} openLevels={3} isExact />
      ) : (
        <HexView bytes={content.bytes} rowBytes={8} />
      )}
    </aside>
  );
}
