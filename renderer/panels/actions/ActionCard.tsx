import { Pencil, ScanEye } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { hasEnded, type ActionView } from '#shared/api/queries.ts';
import { ERRORS, explainError } from '#shared/awp/errors.ts';
import { explainReason } from '#shared/awp/lifecycle.ts';
import { formatDuration, formatTime, words } from '#shared/format.ts';
import { GAME_EXTENSION } from '#shared/payloads/game.ts';
import { editDraft } from '../../state/draft.ts';
import { engine } from '../../state/engine.ts';
import { useRunningCounts } from '../../state/sessions.ts';
import { patchSource, useManifest, useSession, useSource, useSourceInfo } from '../../state/source.ts';
import { attempt } from '../../state/studio.ts';
import { ACTION_LOOK } from '../../ui/action-look.ts';
import { Button } from '../../ui/Button.tsx';
import { EnvelopeFacts } from '../../ui/EnvelopeFacts.tsx';
import { Badge, Facts, Note, ProblemNote } from '../../ui/messages.tsx';

const MAX_PARAMS_CHARACTERS = 2000;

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

export function ActionCard({ action }: { action: ActionView }) {
  const { id, address } = useSourceInfo();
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
    if (isSelected) card.current?.scrollIntoView({ block: 'nearest' });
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
        {!isOver && isAnyRunning && address && (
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
      {!isOver && progress !== undefined && <progress value={progress} aria-label="Progress" />}
      {isSelected && <ActionDetail action={action} />}
    </li>
  );
}

function Outcome({ action: { latest, submit } }: { action: ActionView }) {
  const session = useSession();
  const embodiment = submit.embodiment_id ?? session?.embodiments[0];
  const { error, reason, detail, state } = latest;
  const isEnvelope = error?.code === ERRORS.AWP_ENVELOPE_EXCEEDED.code || reason === 'envelope';
  const envelope = isEnvelope
    ? session?.envelopes.find((candidate) => candidate.embodiment === embodiment)
    : undefined;
  const limits = envelope && <EnvelopeFacts envelope={envelope} />;

  if (error) return <ProblemNote problem={explainError(error)}>{limits}</ProblemNote>;
  if (state === 'unknown') return <Note>The session ended before the world said what became of it.</Note>;
  if (!reason && !detail) return null;
  return (
    <Note tone={ACTION_LOOK[state].tone === 'fault' ? 'fault' : 'muted'}>
      {reason && (
        <p>
          {explainReason(reason)} <code className="muted">{reason}</code>
        </p>
      )}
      {detail && <p>{detail}</p>}
      {limits}
    </Note>
  );
}

function ActionDetail({ action }: { action: ActionView }) {
  const { id, address } = useSourceInfo();
  const { submittedNs, submit, steps, basisAgeNs, progress, latest } = action;
  const { action_id, type, params, embodiment_id, preempt, deadline_ms, basis_ts_mono_ns } = submit;
  const dock = useSource((state) => state.dock);
  const isGranted = useSession()?.actionTypes.includes(type);
  const paramsText = JSON.stringify(params);
  const basisText =
    basisAgeNs === undefined
      ? `the frame at ${formatTime(basis_ts_mono_ns ?? 0)} of simulated time`
      : `${formatDuration(basisAgeNs)} old when sent`;
  return (
    <div className="stack action-detail">
      <Outcome action={action} />
      <ol aria-label="Lifecycle">
        {steps.map(({ state, timeNs, tick }) => {
          const { tone, icon: Icon } = ACTION_LOOK[state];
          return (
            <li key={timeNs} className="row">
              <Icon className="toned" data-tone={tone} />
              <span className="grow">{words(state)}</span>
              {tick !== undefined && <span className="muted">tick {tick}</span>}
              <span className="muted action-step-time">
                {timeNs === submittedNs ? formatTime(timeNs) : `+${formatDuration(timeNs - submittedNs)}`}
              </span>
            </li>
          );
        })}
      </ol>
      <Facts
        facts={{
          Params: (
            <code>
              {paramsText.slice(0, MAX_PARAMS_CHARACTERS)}
              {paramsText.length > MAX_PARAMS_CHARACTERS && '…'}
            </code>
          ),
          Id: <code>{action_id}</code>,
          Embodiment: embodiment_id,
          'If busy': preempt,
          Deadline: deadline_ms && `${deadline_ms} ms`,
          Basis: basis_ts_mono_ns === undefined ? 'none' : basisText,
          'Stopped at':
            hasEnded(latest) &&
            latest.state !== 'completed' &&
            progress !== undefined &&
            `${Math.round(progress * 100)}%`,
        }}
      />
      <div className="row">
        <Button icon={ScanEye} onClick={() => dock?.open('basis')}>
          What did it see?
        </Button>
        {address && (
          <Button
            icon={Pencil}
            disabled={!isGranted}
            onClick={() => editDraft(id, { type, params, embodiment_id, preempt, deadline_ms })}
          >
            Edit and send again
          </Button>
        )}
      </div>
    </div>
  );
}
