// Requests that have left the inbox.
import { Check, X } from 'lucide-react';
import type { ApprovalRecord } from '#shared/control/approvals/inbox.ts';
import { predicateRows } from '#shared/control/approvals/standing.ts';
import { formatDuration, words } from '#shared/base/format.ts';
import { RESULT_WORDS } from '#shared/data/decision.ts';
import { catchFocus } from '../../ui/catch-focus.ts';
import { briefParams, Params } from '../../ui/Params.tsx';
import { ACTION_LOOK } from '../../ui/action-look.ts';
import { Badge, Facts } from '../../ui/messages.tsx';

const when = new Intl.DateTimeFormat(undefined, { dateStyle: 'short', timeStyle: 'medium' });
const DECISIONS = { approve: 'approved', deny: 'denied' };

/** A decision is only called made if the world took it. */
const verdictOf = ({ result, decision }: ApprovalRecord) =>
  result === 'accepted' && decision ? DECISIONS[decision] : RESULT_WORDS[result];

function Outcome({
  outcome,
  unknown = 'outcome unknown',
}: Pick<ApprovalRecord, 'outcome'> & { unknown?: string }) {
  if (!outcome)
    return (
      <span
        className="muted"
        title="AWP does not tell an approver what became of an action. A tap or the world’s log does."
      >
        {unknown}
      </span>
    );
  return (
    <Badge {...ACTION_LOOK[outcome.state]} title={outcome.reason}>
      {words(outcome.state)}
    </Badge>
  );
}

const standsUntil = ({ expiresAtMs, durationMs }: NonNullable<ApprovalRecord['standing']>) =>
  expiresAtMs === undefined
    ? `for ${formatDuration(durationMs * 1e6)} of the session’s time`
    : `until about ${when.format(expiresAtMs)}`;

export function SettledRow({
  record,
  worldName,
  isChosen,
  onClick,
}: {
  record: ApprovalRecord;
  /** Given where there are several. */
  worldName?: string;
  isChosen: boolean;
  onClick: () => void;
}) {
  return (
    <li>
      <button type="button" className="choice-row inbox-row" aria-pressed={isChosen} onClick={onClick}>
        <span className="row">
          <span className="inbox-type clip">{record.type}</span>
          <span className="muted clip">{briefParams(record.params)}</span>
        </span>
        {worldName && <span className="muted inbox-world">{worldName}</span>}
        <span className="row">
          {record.result === 'accepted' &&
            record.decision &&
            (record.decision === 'approve' ? <Check /> : <X />)}
          <span className="grow">{verdictOf(record)}</span>
          <Outcome outcome={record.outcome} />
        </span>
        {record.standing && <span className="muted">Standing {standsUntil(record.standing)}</span>}
      </button>
    </li>
  );
}

export function SettledCard({ record }: { record: ApprovalRecord }) {
  const { type, worldName, embodiment, session, settledAtMs, operator, note, standing, outcome, params } =
    record;
  return (
    <section className="panel request" aria-label="Settled request">
      <div ref={catchFocus} className="fill scroll stack" tabIndex={0}>
        <header>
          <h2>{type}</h2>
          <p role="status">{verdictOf(record)}</p>
        </header>
        <Facts
          facts={{
            Outcome: <Outcome outcome={outcome} unknown="not told to an approver" />,
            Reason: outcome?.reason && words(outcome.reason),
            When: when.format(settledAtMs),
            Operator: operator,
            Note: note,
            World: (
              <>
                {worldName} <code className="muted">{record.url}</code>
              </>
            ),
            Session: <code>{session}</code>,
            Embodiment: embodiment,
            Standing:
              standing &&
              (standing.hasSessionEnded
                ? 'ended with its session'
                : `${standsUntil(standing)}; it cannot be revoked`),
          }}
        />
        <h3 className="heading">Params</h3>
        <Params rows={params} />
        {standing?.predicate && (
          <>
            <h3 className="heading">What it covers</h3>
            <Params rows={predicateRows(standing.predicate)} />
          </>
        )}
      </div>
    </section>
  );
}
