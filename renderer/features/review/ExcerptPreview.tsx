import { ChevronDown, ChevronRight } from 'lucide-react';
import { useCallback, useEffect, useState } from 'react';
import type { ExcerptListing } from '#shared/api/review.ts';
import { formatBytes } from '#shared/base/format.ts';
import { engine } from '../../sdk/engine.ts';
import { useSourceInfo } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';

/** More text than this would make the window slow, and nobody reads it here. */
const SHOWN_BYTES = 200_000;

function Picture({ name, bytes }: { name: string; bytes: Uint8Array<ArrayBuffer> }) {
  const show = useCallback(
    (image: HTMLImageElement) => {
      const url = (image.src = URL.createObjectURL(new Blob([bytes])));
      return () => URL.revokeObjectURL(url);
    },
    [bytes],
  );
  return <img ref={show} alt={name} />;
}

function Content({ name }: { name: string }) {
  const { id } = useSourceInfo();
  const [bytes, setBytes] = useState<Uint8Array<ArrayBuffer>>();
  useEffect(() => attempt(engine.excerptFile(id, name).then(setBytes)), [id, name]);
  if (!bytes) return null;
  if (/\.(jpg|png)$/.test(name)) return <Picture {...{ name, bytes }} />;
  return (
    <>
      <pre className="mono" tabIndex={0}>
        {new TextDecoder().decode(bytes.subarray(0, SHOWN_BYTES))}
      </pre>
      {bytes.length > SHOWN_BYTES && (
        <p className="muted">That is the first {formatBytes(SHOWN_BYTES)}. Save the ZIP to read all of it.</p>
      )}
    </>
  );
}

/** Each file of the archive, which opens to show what it holds. */
export function ExcerptPreview({ listing }: { listing: ExcerptListing }) {
  const [open, setOpen] = useState<string>();
  return (
    <ul className="scroll excerpt-files" aria-label="Files in the excerpt">
      {listing.files.map(({ name, bytes }) => (
        <li key={name}>
          <button
            type="button"
            className="list-row"
            aria-expanded={name === open}
            onClick={() => setOpen(name === open ? undefined : name)}
          >
            {name === open ? <ChevronDown /> : <ChevronRight />}
            <code className="clip grow">{name}</code>
            <span className="muted">{formatBytes(bytes)}</span>
          </button>
          {name === open && <Content key={listing.checksum} name={name} />}
        </li>
      ))}
    </ul>
  );
}
