import { Check, Search } from 'lucide-react';
import { useCallback, useEffect, useId, useState, type KeyboardEvent } from 'react';
import { formatCount, formatDuration, formatTime } from '#shared/base/format.ts';
import type { FileSessions, SessionPage, SessionRow } from '#shared/data/file-sessions.ts';
import { engine } from '../../sdk/engine.ts';
import { useSourceInfo } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { TextInput } from '../../ui/inputs.tsx';
import { ROW_HEIGHT, VirtualList } from '../../ui/VirtualList.tsx';

const COLUMNS = ['', 'Agent', 'Session', 'Start', 'Length', 'Outcome'];
const ROWS_IN_VIEW = 14;
/** Three pages are held: the one in view, and one to each side. */
const PAGE_ROWS = 50;
const MOVES: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: ROWS_IN_VIEW,
  PageUp: -ROWS_IN_VIEW,
};

/** As a tap names its agents. */
export function agentOf({
  id,
  agent = id,
  embodiments,
}: Pick<SessionRow, 'id' | 'agent' | 'embodiments'>): string {
  return embodiments.length > 0 ? `${agent} (${embodiments.join(', ')})` : agent;
}

function Outcome({ actions, failed, isLost }: SessionRow) {
  const faults = [failed > 0 && `${failed} failed`, isLost && 'lost'].filter(Boolean).join(', ');
  return (
    <span className="clip">
      <span className="muted">{actions > 0 ? formatCount(actions, 'action') : 'no actions'}</span>
      {faults && (
        <>
          <span className="muted">, </span>
          <span className="toned" data-tone="fault">
            {faults}
          </span>
        </>
      )}
    </span>
  );
}

/** Only the rows near those in view are fetched, so a file may have any number of sessions. */
export function SessionList({
  sessions: { count, shown, isOverlapping },
  onChoose,
}: {
  sessions: FileSessions;
  onChoose: (number: number | undefined) => void;
}) {
  const [{ id }, listId] = [useSourceInfo(), useId()];
  const [search, setSearch] = useState('');
  const [active, setActive] = useState((shown?.number ?? 1) - 1);
  const [pageInView, setPageInView] = useState(Math.floor(active / PAGE_ROWS));
  const [page, setPage] = useState<SessionPage & { search: string }>();
  const onRange = useCallback((start: number) => setPageInView(Math.floor(start / PAGE_ROWS)), []);

  useEffect(() => {
    let isCurrent = true;
    const wanted = { search, start: Math.max(0, pageInView - 1) * PAGE_ROWS, count: 3 * PAGE_ROWS };
    attempt(engine.findSessions(id, wanted).then((found) => isCurrent && setPage({ ...found, search })));
    return () => void (isCurrent = false);
  }, [id, search, pageInView, count]);

  const total = page?.total ?? count;
  const rowAt = (index: number) => page?.rows[index - page.start];
  const choose = async (index: number) => {
    // The page that is held may be that of what was typed before.
    const [row] = (await engine.findSessions(id, { search, start: index, count: 1 })).rows;
    if (row) onChoose(row.number);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const move = MOVES[event.key];
    if (event.key === 'Enter') attempt(choose(active));
    else if (move === undefined) return;
    else setActive(Math.max(0, Math.min(total - 1, active + move)));
    event.preventDefault();
  };

  return (
    <>
      <TextInput
        role="combobox"
        aria-label="Find a session"
        aria-expanded
        aria-controls={listId}
        aria-activedescendant={rowAt(active) && `${listId}-${active}`}
        prefix={<Search />}
        placeholder="An agent, an embodiment, an id, or “failed”"
        value={search}
        onChange={(text) => {
          setSearch(text);
          setActive(0);
          setPageInView(0);
        }}
        onKeyDown={onKeyDown}
      />
      <div className="list-row muted session-columns" aria-hidden>
        {COLUMNS.map((title) => (
          <span key={title}>{title}</span>
        ))}
      </div>
      {total === 0 && <p className="list-row muted">No session has those words.</p>}
      <VirtualList
        id={listId}
        role="listbox"
        label="Sessions"
        style={{ height: Math.min(total, ROWS_IN_VIEW) * ROW_HEIGHT }}
        count={total}
        firstIndex={Math.max(0, Math.min(count - ROWS_IN_VIEW, (shown?.number ?? 0) - ROWS_IN_VIEW / 2))}
        activeIndex={active}
        onActiveIndex={setActive}
        onKey={(key) => key === 'Enter' && attempt(choose(active))}
        onRange={onRange}
      >
        {(index) => {
          const row = rowAt(index);
          if (!row) return null;
          const isShown = row.number === shown?.number;
          return (
            <div
              id={`${listId}-${index}`}
              className="list-row session-columns"
              role="option"
              aria-selected={index === active}
              aria-current={isShown}
              aria-posinset={index + 1}
              aria-setsize={total}
              onClick={() => onChoose(row.number)}
            >
              <span className="muted">{isShown ? <Check /> : row.number}</span>
              <span className="clip" title={agentOf(row)}>
                {agentOf(row)}
              </span>
              <code className="muted clip" title={row.id}>
                {row.id}
              </code>
              <span className="muted">{formatTime(row.fromNs)}</span>
              <span className="muted">{formatDuration(row.toNs - row.fromNs)}</span>
              <Outcome {...row} />
            </div>
          );
        }}
      </VirtualList>
      <div className="row session-note">
        <span className="muted grow">
          {isOverlapping
            ? 'Sessions of this file overlap, so one is shown at a time.'
            : 'These sessions follow each other.'}
        </span>
        {shown && !isOverlapping && <Button onClick={() => onChoose(undefined)}>Show all</Button>}
      </div>
    </>
  );
}
