import { Crosshair, Equal, EqualNot } from 'lucide-react';
import { useState } from 'react';
import type { ActionRow, ComparedAction, Comparison, TimePair } from '#shared/model/comparison.ts';
import type { SourceInfo } from '#shared/api/engine.ts';
import { isShadowed } from '#shared/awp/action-reducer.ts';
import { words } from '#shared/base/format.ts';
import { describeDuration, describeLag } from '#shared/model/action-timing.ts';
import { describeAgreement } from '#shared/model/comparison-verdict.ts';
import { momentsOf } from '#shared/model/linked-time.ts';
import { goTo } from '../../sdk/cursor.ts';
import { useSourceInfo } from '../../sdk/source.ts';
import { ACTION_LOOK } from '../../ui/action-look.ts';
import { IconButton } from '../../ui/Button.tsx';
import { Note } from '../../ui/messages.tsx';
import { VirtualList } from '../../ui/VirtualList.tsx';
import { LinkedViewers } from './LinkedViewers.tsx';

export function Side({ action }: { action: ComparedAction | undefined }) {
  if (!action) return <span className="muted">absent</span>;
  const { tone, icon: Icon } = ACTION_LOOK[action.state];
  return (
    <span
      className="row"
      title={[words(action.state), action.reason, action.detail].filter(Boolean).join(': ')}
    >
      <Icon className="toned" data-tone={tone} role="img" aria-label={words(action.state)} />
      <span className="clip">
        {(isShadowed(action.state) ? 'not run' : describeDuration(action)) ?? words(action.state)}
      </span>
    </span>
  );
}

function Row({ row, isChosen, onClick }: { row: ActionRow; isChosen: boolean; onClick: () => void }) {
  return (
    <div className="list-row compare-row" data-selected={isChosen} onClick={onClick}>
      {row.differences.length > 0 ? (
        <EqualNot className="toned" data-tone="warn" role="img" aria-label="differs" />
      ) : (
        <Equal className="muted" />
      )}
      <span className="clip">{row.type}</span>
      <Side action={row.a} />
      <Side action={row.b} />
      <span className="muted">{describeLag(row)}</span>
    </div>
  );
}

export function ComparisonView({ comparison, other }: { comparison: Comparison; other: SourceInfo }) {
  const { id } = useSourceInfo();
  const { first, losses, rows, notes, anchors } = comparison;
  const [index, setIndex] = useState(first?.row);
  const [exact, setExact] = useState<TimePair>();
  const go = (at: TimePair, { a }: Partial<ActionRow> = {}) => {
    setExact(at);
    goTo(id, { timeNs: at[0], action: a && { submittedNs: a.submittedNs, id: a.id } });
  };
  const choose = (next: number) => {
    const row = rows[next];
    setIndex(next);
    if (row) go(row.differences.find(({ at }) => at)?.at ?? momentsOf(row, anchors), row);
  };
  const goToFirst = () => {
    setIndex(first?.row);
    if (first) go(first.at, rows[first.row ?? -1]);
  };
  const chosen = rows[index ?? -1];
  return (
    <div className="fill compare">
      <div className="compare-summary">
        <Note tone={first || losses.length > 0 ? 'warn' : 'good'}>
          <div className="row">
            <p className="grow">
              {first ? (
                <>
                  <strong>First divergence: {first.subject}.</strong> {first.detail}
                </>
              ) : (
                <strong>{describeAgreement(comparison)}</strong>
              )}
            </p>
            {first && <IconButton icon={Crosshair} label="Go to the first divergence" onClick={goToFirst} />}
          </div>
          {chosen?.differences.map(
            ({ kind, detail }) =>
              detail !== first?.detail && (
                <p key={kind}>
                  {chosen.type}: {detail}
                </p>
              ),
          )}
          {losses.length > 0 && <p>{losses.map(({ run, detail }) => `In ${run}: ${detail}`).join(' ')}</p>}
          {notes.length > 0 && <p className="muted">{notes.join(' ')}</p>}
        </Note>
      </div>
      <div className="panel">
        <div className="list-row compare-row heading">
          <span />
          <span>Action</span>
          <span>A</span>
          <span>B</span>
          <span>B − A</span>
        </div>
        <VirtualList label="Aligned actions" count={rows.length} activeIndex={index} onActiveIndex={choose}>
          {(at) => rows[at] && <Row row={rows[at]} isChosen={at === index} onClick={() => choose(at)} />}
        </VirtualList>
      </div>
      <LinkedViewers {...{ other, anchors, exact }} preferred={first?.channel} />
    </div>
  );
}
