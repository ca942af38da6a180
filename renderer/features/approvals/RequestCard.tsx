import { Check, X } from 'lucide-react';
import { useEffect, useEffectEvent, useRef, useState, type MouseEvent } from 'react';
import { tinykeys } from 'tinykeys';
import type { ApprovalCard, ApprovalRecord } from '#shared/control/approvals/inbox.ts';
import type { ApproverInfo } from '#shared/api/approver.ts';
import { standingObjection } from '#shared/control/approvals/standing.ts';
import type { Decision } from '#shared/data/decision.ts';
import { engine } from '../../sdk/engine.ts';
import { askFirst } from '../../sdk/confirmation.ts';
import { SourceContext } from '../../sdk/source.ts';
import { attempt, reportProblem } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { catchFocus } from '../../ui/catch-focus.ts';
import { Params } from '../../ui/Params.tsx';
import { TextInput } from '../../ui/inputs.tsx';
import { Facts, Note, ProblemNote } from '../../ui/messages.tsx';
import { bindingOf, shortcutLabel, SHORTCUTS } from '../../sdk/shortcuts.ts';
import { ClaimedReason } from './ClaimedReason.tsx';
import { Countdown } from './Countdown.tsx';
import { readStanding, StandingForm, type StandingDraft } from './StandingForm.tsx';
import { SafetyNote } from './WorldSafety.tsx';
import { useGuard } from './use-guard.ts';
import { bestView, InSource, useSourcesOf } from './world-view.tsx';

const VERDICT_TONES = { inside: 'good', outside: 'fault', unknown: 'muted' } as const;

const isElsewhere = ({ target }: KeyboardEvent) =>
  document.querySelector('[role="dialog"], [role="alertdialog"]') !== null ||
  (target instanceof Element && target.closest('form') !== null);

/** One request, and the decision on it. It must be keyed by the request, so that nothing typed or pressed carries over. */
export function RequestCard({
  card,
  approver,
  onDecided,
}: {
  card: ApprovalCard;
  approver: ApproverInfo | undefined;
  onDecided: (record: ApprovalRecord) => void;
}) {
  const { key, type, description, requester, task, params, envelope, warnings, state, problem } = card;
  const source = bestView(useSourcesOf(approver), requester.session);
  const [note, setNote] = useState('');
  const [draft, setDraft] = useState<StandingDraft>();
  const { guard, isSettled } = useGuard(key, state);
  const pressedMs = useRef(Infinity);
  const isSent = useRef(false);

  const standing = draft && readStanding(draft);
  const mayDecide = isSettled && state === 'open';
  const objection = standing && standingObjection(standing);
  const mayApprove = mayDecide && !objection;
  const decide = (decision: Decision['decision'], atMs: number, isRepeat: boolean) => {
    if (
      isSent.current ||
      !(decision === 'approve' ? mayApprove : mayDecide) ||
      !guard.allows(key, atMs, isRepeat)
    )
      return;
    isSent.current = true;
    engine
      .decide(key, {
        decision,
        note: note.trim() || undefined,
        standing: decision === 'approve' ? standing : undefined,
      })
      .then(onDecided, (error: unknown) => {
        isSent.current = false;
        reportProblem(error);
      });
  };
  const onKey = useEffectEvent((decision: Decision['decision'], event: KeyboardEvent) => {
    if (isElsewhere(event)) return;
    event.preventDefault();
    decide(decision, event.timeStamp, event.repeat);
  });
  useEffect(
    () =>
      tinykeys(window, {
        [bindingOf(SHORTCUTS.approve)]: (event) => onKey('approve', event),
        [bindingOf(SHORTCUTS.deny)]: (event) => onKey('deny', event),
      }),
    [],
  );
  const dismiss = () =>
    askFirst({
      title: `Dismiss ${type} without answering?`,
      consequence:
        'Its agent waits until another approver answers or the time runs out. The card does not come back.',
      verb: 'Dismiss',
      refusal: 'Keep it',
      proceed: () => attempt(engine.dismissRequest(key)),
    });
  // A click counts from when the button went down; one by keyboard has no such time.
  const onClick = (decision: Decision['decision'], event: MouseEvent) =>
    decide(decision, event.detail === 0 ? event.timeStamp : pressedMs.current, event.detail > 1);

  return (
    <section
      className="panel request"
      aria-label="Request"
      onPointerDown={({ timeStamp }) => (pressedMs.current = timeStamp)}
    >
      <div ref={catchFocus} className="fill scroll stack" tabIndex={0}>
        <header>
          <h2>
            {type} {requester.embodiment && <small className="muted">on {requester.embodiment}</small>}
          </h2>
          {description && <p className="muted">{description}</p>}
        </header>
        <Countdown deadline={card.deadline} />
        {source && (
          <InSource source={source}>
            <SafetyNote />
          </InSource>
        )}
        {envelope.map(({ path, verdict, text }, index) => (
          <Note key={index} tone={VERDICT_TONES[verdict]}>
            <p>
              <code>{path}</code>: {text}
            </p>
          </Note>
        ))}
        {warnings.map((warning) => (
          <Note key={warning} tone="warn">
            {warning}
          </Note>
        ))}
        {state === 'offline' && (
          <Note tone="warn">
            The inbox is offline. This can be decided once it has reconnected; nothing is queued.
          </Note>
        )}
        {problem && <ProblemNote problem={problem} />}

        <h3 className="heading">Params</h3>
        <Params rows={params} text={card.paramsText} />

        <h3 className="heading">Asked by</h3>
        <Facts
          facts={{
            World: (
              <>
                {card.worldName} <code className="muted">{approver?.url}</code>
              </>
            ),
            Requester: requester.agent ?? 'not named to an approver',
            Session: <code>{requester.session}</code>,

            Task: task,
          }}
        />
        {card.standingWarning && <StandingForm card={card} draft={draft} onChange={setDraft} />}
        {source && (
          <SourceContext value={source}>
            <ClaimedReason card={card} />
          </SourceContext>
        )}
      </div>
      <footer className="stack">
        {objection && <Note tone="warn">{objection}</Note>}
        <div className="row">
          <TextInput
            className="grow"
            aria-label="Note"
            placeholder="A note, for the world’s log"
            maxLength={500}
            value={note}
            onChange={setNote}
          />
          <Button
            look="quiet"
            title="Take it off the list without answering"
            disabled={!isSettled}
            onClick={dismiss}
          >
            Dismiss
          </Button>
        </div>
        <div className="row">
          <Button
            className="grow"
            icon={X}
            disabled={!mayDecide}

            onClick={(event) => onClick('deny', event)}
          >
            Deny <kbd>{shortcutLabel(SHORTCUTS.deny)}</kbd>
          </Button>
          <Button
            className="grow"
            look="primary"
            icon={Check}
            disabled={!mayApprove}

            onClick={(event) => onClick('approve', event)}
          >
            {draft ? (
              'Approve, standing'
            ) : (
              <>
                Approve <kbd>{shortcutLabel(SHORTCUTS.approve)}</kbd>
              </>
            )}
          </Button>
        </div>
      </footer>
    </section>
  );
}
