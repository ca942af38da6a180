import './wire.css';
import { ArrowDownToLine, SearchX } from 'lucide-react';
import { useCallback, useState } from 'react';
import type { WireRecordRow, WireRow, WireShow } from '#shared/api/queries.ts';
import { formatCount } from '#shared/base/format.ts';
import { query, useQuery } from '../../sdk/query.ts';
import { patchSource, sourceState, useSource, useSourceInfo } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { IconButton } from '../../ui/Button.tsx';
import { SearchInput, Select } from '../../ui/inputs.tsx';
import { Empty } from '../../ui/messages.tsx';
import { VirtualList } from '../../ui/VirtualList.tsx';
import { WireDetail } from './WireDetail.tsx';
import { WireLine } from './WireLine.tsx';

const SHOW_OPTIONS: { value: WireShow; label: string }[] = [
  { value: 'all', label: 'Everything' },
  { value: 'control', label: 'Control' },
  { value: 'actions', label: 'Actions' },
  { value: 'errors', label: 'Errors' },
  { value: 'frames', label: 'Frames' },
  { value: 'heartbeats', label: 'Heartbeats' },
];
const PAGE_ROWS = 50;
/** A browser cannot scroll an element much taller than this many rows. */
const MAX_SCROLLED_ROWS = 700_000;

export default function WirePanel() {
  const { id } = useSourceInfo();
  const selectedActionId = useSource(({ selectedAction }) => selectedAction?.id);
  const [filter, setFilter] = useState({ show: 'all' as WireShow, search: '', expanded: [] as number[] });
  const [followsEnd, setFollowsEnd] = useState(true);
  const [pages, setPages] = useState({ first: 0, count: 2 });
  const [base, setBase] = useState(0);
  const [activeIndex, setActiveIndex] = useState<number>();
  const [selected, setSelected] = useState<WireRecordRow>();

  const window = {
    start: followsEnd ? ('end' as const) : base + pages.first * PAGE_ROWS,
    count: pages.count * PAGE_ROWS,
  };
  const result = useQuery('wire', { ...filter, ...window }, { on: 'anything', intervalMs: 150 });
  const { total = 0, start = 0, rows = [], isComplete = true } = result ?? {};
  const wantedBase = Math.max(0, total - MAX_SCROLLED_ROWS);
  if (base !== wantedBase && (followsEnd || base > wantedBase)) setBase(wantedBase);
  const rowAt = (index: number) => rows[base + index - start];

  const onRange = useCallback((first: number, end: number) => {
    const next = { first: Math.floor(first / PAGE_ROWS), count: Math.ceil((end - first) / PAGE_ROWS) + 1 };
    setPages((known) => (known.first === next.first && known.count === next.count ? known : next));
  }, []);
  const refilter = (change: Partial<typeof filter>) => {
    setFilter({ ...filter, ...change, expanded: [] });
    setActiveIndex(undefined);
    setFollowsEnd(true);
  };
  const select = (index: number) => {
    const row = rowAt(index);
    setActiveIndex(index);
    setFollowsEnd(false);
    if (row?.kind !== 'record') return;
    setSelected(row);
    if (row.actionId !== undefined && row.actionId !== selectedActionId)
      attempt(selectAction(row.actionId, row.timeNs));
  };
  const selectAction = async (actionId: string, timeNs: number) => {
    const { actions } = await query(id, 'actions', { limit: 1000 }, timeNs);
    const action = actions.findLast(({ submit }) => submit.action_id === actionId);
    patchSource(id, {
      selectedAction: action
        ? { submittedNs: action.submittedNs, id: actionId }
        : sourceState(id).selectedAction,
    });
  };
  const toggleRun = (row: WireRow | undefined) => {
    if (row?.kind !== 'run') return;
    const others = filter.expanded.filter((afterNs) => afterNs !== row.afterNs);
    setFilter({ ...filter, expanded: row.isExpanded ? others : [...others, row.afterNs] });
  };

  return (
    <div className="panel wire">
      <div className="fill wire-body">
        <div className="panel wire-list">
          <div className="toolbar">
            <Select
              label="Show"
              value={filter.show}
              options={SHOW_OPTIONS}
              onChange={(show) => refilter({ show })}
            />
            <SearchInput
              label="Search messages"
              value={filter.search}
              onChange={(search) => refilter({ search })}
            />
            <span className="muted wire-count">
              {isComplete ? formatCount(total, 'row') : 'Searching…'}
              {base > 0 && ', the last of them shown'}
            </span>
            <IconButton
              icon={ArrowDownToLine}
              label="Follow the newest"
              aria-pressed={followsEnd}
              onClick={() => setFollowsEnd(!followsEnd)}
            />
          </div>
          {result && total === 0 && isComplete ? (
            <div className="fill">
              <Empty icon={SearchX} title="No messages">
                {filter.show === 'all' && !filter.search
                  ? 'Nothing has crossed the wire.'
                  : 'None matches this filter.'}
              </Empty>
            </div>
          ) : (
            <VirtualList
              label="Messages"
              count={Math.min(total - base, MAX_SCROLLED_ROWS)}
              activeIndex={activeIndex}
              onActiveIndex={select}
              onKey={(key) =>
                key === 'Escape'
                  ? setSelected(undefined)
                  : key === 'Enter' && toggleRun(rowAt(activeIndex ?? -1))
              }
              followsEnd={followsEnd}
              onFollowsEnd={(isAtEnd) => setFollowsEnd(isAtEnd && !selected)}
              onRange={onRange}
            >
              {(index) => {
                const row = rowAt(index);
                const click = () => {
                  select(index);
                  toggleRun(row);
                };
                return (
                  row && (
                    <WireLine
                      row={row}
                      selected={selected}
                      selectedActionId={selectedActionId}
                      onClick={click}
                    />
                  )
                );
              }}
            </VirtualList>
          )}
        </div>
        {selected && (
          <WireDetail
            key={selected.timeNs}
            row={
              rows.filter((row) => row.kind === 'record').find(({ timeNs }) => timeNs === selected.timeNs) ??
              selected
            }
            onClose={() => setSelected(undefined)}
          />
        )}
      </div>
    </div>
  );
}
