import { formatBytes } from '#shared/base/format.ts';
import { VirtualList } from './VirtualList.tsx';

const MAX_SHOWN_BYTES = 1024 * 1024;

const hex = (value: number, digits: number) => value.toString(16).padStart(digits, '0');
const printable = (byte: number) => (byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : '·');

export function HexView({ bytes, rowBytes = 16 }: { bytes: Uint8Array; rowBytes?: number }) {
  const rows = Math.ceil(Math.min(bytes.length, MAX_SHOWN_BYTES) / rowBytes);
  return (
    <VirtualList label="Bytes" count={rows + Number(bytes.length > MAX_SHOWN_BYTES)}>
      {(index) => {
        if (index === rows)
          return (
            <div className="list-row muted">
              The first {formatBytes(MAX_SHOWN_BYTES)} of {formatBytes(bytes.length)}.
            </div>
          );
        const row = [...bytes.subarray(index * rowBytes, (index + 1) * rowBytes)];
        return (
          <div className="list-row hex-row mono">
            <span className="muted">{hex(index * rowBytes, 6)}</span>
            <span>
              {row
                .map((byte) => hex(byte, 2))
                .join(' ')
                .padEnd(rowBytes * 3 - 1)}
            </span>
            <span className="muted">{row.map(printable).join('')}</span>
          </div>
        );
      }}
    </VirtualList>
  );
}
