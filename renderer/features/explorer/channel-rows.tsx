// What the lists of a world's channels and of a file's topics share.
import { useState, type ReactNode } from 'react';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { formatCount } from '#shared/base/format.ts';
import { viewersOf } from '../../sdk/registry.tsx';
import { useSource } from '../../sdk/source.ts';
import { Button } from '../../ui/Button.tsx';
import { SearchInput } from '../../ui/inputs.tsx';
import { PopoverClose } from '../../ui/overlays.tsx';

/** Every row of a live world is redrawn twice a second. */
const MAX_ROWS = 100;

interface SearchedListProps {
  channels: Channel[];
  noun: string;
  mostUnsearched?: number;
  children: (channel: Channel) => ReactNode;
}

export function SearchedList({ channels, noun, mostUnsearched = MAX_ROWS, children }: SearchedListProps) {
  const [search, setSearch] = useState('');
  const isLong = channels.length > mostUnsearched;
  const found = isLong
    ? channels.filter(({ id }) => id.toLowerCase().includes(search.toLowerCase()))
    : channels;
  return (
    <>
      {isLong && (
        <div className="explorer-search">
          <SearchInput label={`Find a ${noun}`} value={search} onChange={setSearch} />
          <small className="muted" role="status">
            {found.length > MAX_ROWS && `The first ${MAX_ROWS} of `}
            {formatCount(found.length, noun)}
          </small>
        </div>
      )}
      <ul>{found.slice(0, MAX_ROWS).map(children)}</ul>
    </>
  );
}

export function OpenAs({ channel }: { channel: Channel }) {
  const dock = useSource((state) => state.dock);
  return (
    <div className="row explorer-viewers">
      <span className="muted">Open as</span>
      {viewersOf(channel).map(({ kind, title }) => (
        <PopoverClose key={kind} asChild>
          <Button onClick={() => dock?.open(kind, { channel: channel.id })}>{title}</Button>
        </PopoverClose>
      ))}
    </div>
  );
}
