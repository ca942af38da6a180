import './watches.css';
import { Archive, Bell, ChevronLeft, ChevronRight, Eye, Pencil } from 'lucide-react';
import { useState } from 'react';
import type { QueryResult } from '#shared/api/queries.ts';
import type { Watch } from '#shared/data/watch.ts';
import { stepByWatch } from '../../sdk/cursor.ts';
import { showDialog } from '../../sdk/dialog.ts';
import { query, useWatch } from '../../sdk/query.ts';
import { useSourceInfo } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { mistakeText } from '../../sdk/views/ExpressionInput.tsx';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Badge, Empty } from '../../ui/messages.tsx';
import { useWatches } from './use-watches.ts';

function WatchRow({ watch }: { watch: Watch }) {
  const { id } = useSourceInfo();
  const { name, expression, notifies, keeps } = watch;
  const [found, setFound] = useState<QueryResult<'watch'>>();
  useWatch(expression, { on: 'anything', intervalMs: 250 }, async (cursor, isCurrent) => {
    const answer = await query(
      id,
      'watch',
      { expression, aroundNs: cursor === 'live' ? Number.MAX_SAFE_INTEGER : cursor },
      'live',
    );
    if (isCurrent()) setFound(answer);
    return !answer.isComplete;
  });
  const { count = 0, begun = 0, isHolding, mistake, previousNs, nextNs } = found ?? {};
  const stepButton = (direction: 1 | -1, toNs: number | undefined) => (
    <IconButton
      icon={direction > 0 ? ChevronRight : ChevronLeft}
      label={`${direction > 0 ? 'Next' : 'Previous'} time of ${name}`}
      data-repeats
      disabled={toNs === undefined}
      onClick={() => attempt(stepByWatch(id, expression, direction))}
    />
  );
  return (
    <li className="watch">
      <div className="row">
        <strong className="clip">{name}</strong>
        {notifies && <Bell className="muted" aria-label="Notifies" />}
        {keeps && <Archive className="muted" aria-label="Keeps the moment" />}
        <span className="grow">{isHolding && <Badge tone="warn">holds</Badge>}</span>
        <span className="row watch-steps">
          {found && !mistake && (
            <span className="muted">{count === 0 ? 'never' : `${begun} of ${count}`}</span>
          )}
          {stepButton(-1, previousNs)}
          {stepButton(1, nextNs)}
          <IconButton
            icon={Pencil}
            label={`Change ${name}`}
            onClick={() => showDialog({ kind: 'watch', watch })}
          />
        </span>
      </div>
      {name !== expression && <code className="muted">{expression}</code>}
      {mistake && (
        <p className="toned" data-tone="warn">
          {mistakeText(mistake)}
        </p>
      )}
    </li>
  );
}

export default function WatchesPanel() {
  const { watches, hasRoom } = useWatches();
  const add = (
    <Button icon={Eye} disabled={!hasRoom} onClick={() => showDialog({ kind: 'watch' })}>
      Add a watch
    </Button>
  );
  if (watches.length === 0)
    return (
      <Empty icon={Eye} title="No watches" action={add}>
        A watch is a condition that marks the timeline wherever it holds. Live, it can notify you or keep the
        moment.
      </Empty>
    );
  return (
    <>
      <div className="toolbar">{add}</div>
      <ul className="fill scroll" aria-label="Watches">
        {watches.map((watch) => (
          <WatchRow key={watch.name} watch={watch} />
        ))}
      </ul>
    </>
  );
}
