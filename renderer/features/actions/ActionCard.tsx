import { useEffect, useRef } from 'react';
import { hasEnded } from '#shared/awp/action-reducer.ts';
import { explainError } from '#shared/awp/errors.ts';
import { explainReason } from '#shared/awp/tables/lifecycle.ts';
import { formatDuration, words } from '#shared/base/format.ts';
import { GAME_EXTENSION } from '#shared/awp/game-extension.ts';
import type { ActionView } from '#shared/model/action-view.ts';
import { engine } from '../../sdk/engine.ts';
import { useRunningCounts } from '../../sdk/sessions.ts';
import { patchSource, useManifest, useSource, useSourceInfo } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { ACTION_LOOK } from '../../ui/action-look.ts';
import { Button } from '../../ui/Button.tsx';
import { Badge } from '../../ui/messages.tsx';
import { ActionDetail } from './ActionDetail.tsx';

/** Nothing can be pushed to a game, which is why these two states last. */
const ORDER_STATES: Partial<Record<ActionView['latest']['state'], string>> = {
  accepted: 'takes effect when the game next asks',
  cancelling: 'goes on until the game next asks',
};

/** Which entity of a game an action is an order to, and what it waits for. */
function OrderState({ action: { submit, latest } }: { action: ActionView }) {
  const isOrder = useManifest()?.extensions?.[GAME_EXTENSION] !== undefined;
  const { entity, hold } = submit.params;
  if (!isOrder || typeof entity !== 'string') return null;
  const facts = [entity, hold === true && 'held', ORDER_STATES[latest.state]];
  return <p className="muted order-state">{facts.filter(Boolean).join(' · ')}</p>;
}

const causeOf = ({ error, reason, detail }: ActionView['latest']) =>
  error ? explainError(error).title : (detail ?? (reason && explainReason(reason)));

export function ActionCard({ action }: { action: ActionView }) {
  const { id, control } = useSourceInfo();
  const { submittedNs, submit, latest, progress, clamped } = action;
  const isSelected = useSource(({ selectedAction }) => selectedAction?.submittedNs === submittedNs);
  // At a past cursor an action may look unfinished long after it ended.
  const isAnyRunning = useRunningCounts((counts) => counts[id] !== 0);
  const isOver = hasEnded(latest);
  const elapsed = useSource(({ moment }) =>
    formatDuration(
      isOver
        ? latest.timeNs - submittedNs
        : Math.max(0, Math.round(((moment?.atNs ?? 0) - submittedNs) / 1e8) * 1e8),
    ),
  );
  const card = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (!isSelected) return;
    // Of a card that is taller than the list, the top is shown, with the reason.
    for (const part of [card.current, card.current?.firstElementChild])
      part?.scrollIntoView({ block: 'nearest' });
  }, [isSelected]);

  const { tone, icon } = ACTION_LOOK[latest.state];
  const toggle = () =>
    patchSource(id, { selectedAction: isSelected ? undefined : { submittedNs, id: submit.action_id } });
  return (
    <li ref={card} className="action-card" data-selected={isSelected} data-tone={tone}>
      <div className="row">
        <button type="button" className="row grow action-summary" aria-expanded={isSelected} onClick={toggle}>
          <strong className="clip">{submit.type}</strong>
          <span className="muted action-elapsed">
            {elapsed}
            {!isOver && progress !== undefined && ` · ${Math.round(progress * 100)}%`}
          </span>
          {clamped && (
            <Badge tone="warn" title="The world limited it to the envelope">
              clamped
            </Badge>
          )}
          <Badge tone={tone} icon={icon}>
            {words(latest.state)}
          </Badge>
        </button>
        {!isOver && isAnyRunning && control && (
          <Button
            look="stop"
            aria-label={`Cancel ${submit.type}`}
            onClick={() => attempt(engine.cancel(id, submit.action_id))}
          >
            Cancel
          </Button>
        )}
      </div>
      <OrderState action={action} />
      {tone === 'fault' && !isSelected && <p className="muted clip action-cause">{causeOf(latest)}</p>}
      {!isOver && progress !== undefined && <progress value={progress} aria-label="Progress" />}
      {isSelected && <ActionDetail action={action} />}
    </li>
  );
}
