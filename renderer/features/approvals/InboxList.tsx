import { useEffect, useRef, useState, type RefObject } from 'react';
import type { ApprovalRecord } from '#shared/control/approvals/inbox.ts';
import type { ApprovalsState } from '#shared/api/approver.ts';
import { engine } from '../../sdk/engine.ts';
import { attempt } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { briefParams } from '../../ui/Params.tsx';
import { ProblemNote } from '../../ui/messages.tsx';
import { Countdown } from './Countdown.tsx';
import { OperatorFields } from './OperatorFields.tsx';
import { SettledRow } from './Settled.tsx';

export interface Choice {
  key: string;
  /** For one that is older than those that the engine sends by itself. */
  record?: ApprovalRecord;
}

/** These have their own use for the arrows. */
const TAKES_ARROWS =
  'input, select, textarea, canvas, [role="dialog"], [role="alertdialog"], [role="menu"], [role="radiogroup"]';

/** Up and Down choose a request from wherever the focus is. From one that has left the inbox they go to the most urgent. */
function useArrows(list: RefObject<HTMLElement | null>): void {
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      const offset = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      const target = event.target as HTMLElement;
      if (!offset || event.defaultPrevented || target.closest(TAKES_ARROWS)) return;
      const rowsOf = (selector: string) => [...(list.current?.querySelectorAll<HTMLElement>(selector) ?? [])];
      const waiting = rowsOf('[aria-label="Waiting"] .inbox-row');
      const rows = target.matches('.inbox-row') || waiting.length === 0 ? rowsOf('.inbox-row') : waiting;
      const at = rows.includes(target)
        ? rows.indexOf(target)
        : rows.findIndex((row) => row.ariaPressed === 'true');
      const next = rows[at < 0 ? 0 : at + offset];
      if (!next) return;
      event.preventDefault();
      next.focus();
      next.click();
    };
    window.addEventListener('keydown', onKeyDown);
    return () => window.removeEventListener('keydown', onKeyDown);
  }, [list]);
}

/** The requests of every world, most urgent first, over those that are settled. A row only chooses; it decides nothing. */
export function InboxList({
  approvals,
  chosenKey,
  onChoose,
}: {
  approvals: ApprovalsState;
  chosenKey?: string;
  onChoose: (choice: Choice) => void;
}) {
  const { worlds, cards, standing, recent, problem } = approvals;
  const [showsAll, setShowsAll] = useState(false);
  const [all, setAll] = useState<ApprovalRecord[]>();
  const list = useRef<HTMLDivElement>(null);
  useArrows(list);
  const newest = JSON.stringify(recent);
  useEffect(() => {
    if (showsAll) attempt(engine.approvalHistory().then(setAll));
  }, [showsAll, newest]);

  const rows = (label: string, records: ApprovalRecord[]) =>
    records.length > 0 && (
      <>
        <h2 className="heading">{label}</h2>
        <ul aria-label={label}>
          {records.map((record) => (
            <SettledRow
              key={record.key}
              record={record}
              worldName={
                worlds.length > 1
                  ? (worlds.find(({ url }) => url === record.url)?.name ?? record.worldName)
                  : undefined
              }
              isChosen={record.key === chosenKey}
              onClick={() => onChoose({ key: record.key, record })}
            />
          ))}
        </ul>
      </>
    );
  return (
    <section className="panel inbox" aria-label="Inbox">
      <div ref={list} className="fill scroll">
        <h2 className="heading">Waiting{cards.length > 0 && ` · ${cards.length}`}</h2>
        {cards.length === 0 && <p className="muted">Nothing is waiting.</p>}
        <ul aria-label="Waiting">
          {cards.map(({ key, type, world, worldName, requester, params, deadline }) => (
            <li key={key}>
              <button
                type="button"
                className="choice-row inbox-row"
                aria-pressed={key === chosenKey}
                onClick={() => onChoose({ key })}
              >
                <span className="row">
                  <strong className="clip">{type}</strong>
                  <span className="muted clip">{requester.embodiment && `on ${requester.embodiment}`}</span>
                </span>
                <span className="muted inbox-world">
                  {worlds.find((each) => each.world === world)?.name ?? worldName}
                </span>
                {params.length > 0 && <span className="clip">{briefParams(params)}</span>}
                <Countdown deadline={deadline} isBrief />
              </button>
            </li>
          ))}
        </ul>
        {rows('Standing approvals', standing)}
        {rows('History', all ?? recent)}
        {!showsAll && recent.length > 0 && (
          <Button look="quiet" onClick={() => setShowsAll(true)}>
            Show the whole history
          </Button>
        )}
        {problem && <ProblemNote problem={problem} />}
      </div>
      <footer className="stack">
        <OperatorFields {...approvals} />
      </footer>
    </section>
  );
}
