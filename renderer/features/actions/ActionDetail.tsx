import { Pencil, ScanEye } from 'lucide-react';
import { hasEnded, isShadowed } from '#shared/awp/action-reducer.ts';
import { paramRows } from '#shared/control/approvals/params.ts';
import { ERRORS, explainError } from '#shared/awp/errors.ts';
import { explainReason } from '#shared/awp/tables/lifecycle.ts';
import { formatDuration, formatTime, words } from '#shared/base/format.ts';
import type { ActionView } from '#shared/model/action-view.ts';
import { editDraft } from '../../sdk/draft.ts';
import { useParams } from '../../sdk/selected-action.ts';
import { useSession, useSource, useSourceInfo } from '../../sdk/source.ts';
import { Params } from '../../ui/Params.tsx';
import { ACTION_LOOK } from '../../ui/action-look.ts';
import { Button } from '../../ui/Button.tsx';
import { EnvelopeFacts } from '../../ui/EnvelopeFacts.tsx';
import { Facts, Note, ProblemNote } from '../../ui/messages.tsx';

const MAX_PARAMS_CHARACTERS = 2000;
/** Of longer params, which the wire shows whole. */
const PREVIEW_CHARACTERS = 160;
/** More than this, as in a chunk of input, is shorter as JSON. */
const MAX_LISTED_VALUES = 24;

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
  if (isShadowed(state) && !detail) return <Note>It was not run. {reason && explainReason(reason)}</Note>;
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

export function ActionDetail({ action }: { action: ActionView }) {
  const { id, control } = useSourceInfo();
  const { submittedNs, submit, steps, basisAgeNs, progress, latest } = action;
  const params = useParams(submittedNs);
  const { action_id, type, embodiment_id, preempt, deadline_ms, basis_ts_mono_ns } = submit;
  const dock = useSource((state) => state.dock);
  const isGranted = useSession()?.actionTypes.includes(type);
  const paramsText = params ? JSON.stringify(params) : '…';
  const isShort = paramsText.length <= MAX_PARAMS_CHARACTERS;
  const rows = params && isShort ? paramRows(paramsText) : undefined;
  const isListed = rows !== undefined && rows.length <= MAX_LISTED_VALUES;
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
          Params: isListed ? (
            <Params rows={rows} />
          ) : (
            <code>{isShort ? paramsText : `${paramsText.slice(0, PREVIEW_CHARACTERS)}…`}</code>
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
        {control && (
          <Button
            icon={Pencil}
            disabled={!isGranted || !params}
            onClick={() => params && editDraft(id, { type, params, embodiment_id, preempt, deadline_ms })}
          >
            Edit and send again
          </Button>
        )}
      </div>
    </div>
  );
}
