// The marks for approvals, and for who had control.
import { RESULT_WORDS } from '#shared/data/decision.ts';
import type { Lanes } from '#shared/model/timeline.ts';
import { words } from '#shared/base/format.ts';
import type { Axis } from '../../sdk/feature.ts';
import { Mark, Pin } from '../../sdk/views/Lane.tsx';
import { placeIn } from '../../sdk/time-scale.ts';

const APPROVAL_TONES = { pending: 'warn', approved: 'good', refused: 'fault' } as const;

export const ApprovalMarks = ({ axis, approvals }: { axis: Axis; approvals: Lanes['approvals'] }) =>
  approvals.map(({ fromNs, toNs, action, type, outcome, reason }) => (
    <Mark
      key={fromNs}
      className="lane-span"
      style={placeIn(axis.view, fromNs, Math.min(axis.endNs, toNs))}
      label={`Approval of ${type}: ${words(reason ?? outcome)}`}
      tone={APPROVAL_TONES[outcome]}
      onClick={() => axis.go({ timeNs: fromNs, action })}
    >
      {outcome === 'refused' && 'waited, then '}
      {words(reason ?? outcome)}
    </Mark>
  ));

export const ControlMarks = ({
  axis,
  control,
  isOwn,
}: {
  axis: Axis;
  control: Lanes['control'];
  isOwn: boolean;
}) =>
  control.map(({ fromNs, toNs, agent = 'an agent', embodiments }) => (
    <span
      key={fromNs}
      className="lane-span"
      data-tone="violet"
      style={placeIn(axis.view, Math.max(axis.view.fromNs, fromNs), Math.min(axis.endNs, toNs))}
    >
      {embodiments.join(', ')}, held by {isOwn ? 'you' : agent}
    </span>
  ));

export const DecisionMarks = ({ axis, decisions }: { axis: Axis; decisions: Lanes['decisions'] }) =>
  decisions.map(({ timeNs, decision, type, operator, note, result }) => (
    <Pin
      key={timeNs}
      {...{ axis, timeNs }}
      label={`${operator} ${decision === 'approve' ? 'approved' : 'denied'} ${type}${note ? `: “${note}”` : ''}${result === 'accepted' ? '' : ` (${RESULT_WORDS[result]})`}`}
      tone={decision === 'approve' ? 'good' : 'warn'}
    />
  ));

export const DriveMarks = ({ axis, drives }: { axis: Axis; drives: Lanes['drives'] }) =>
  drives.map(({ fromNs, toNs, embodiment, cause }) => (
    <Mark
      key={fromNs}
      className="lane-span"
      style={placeIn(axis.view, fromNs, Math.min(axis.endNs, toNs))}
      label={`A person drove ${embodiment}${cause ? `, until: ${cause.replaceAll('-', ' ')}` : ''}`}
      tone="accent"
      onClick={() => axis.go({ timeNs: fromNs })}
    >
      driven by hand
    </Mark>
  ));
