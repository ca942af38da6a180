import type { ActionFacts, Deadline } from './inbox.ts';
import { approvalTimeoutMs, findActionType } from '../../awp/manifest.ts';
import type { Notice } from '../../awp/methods.ts';
import type { WorldManifest } from '../../awp/schemas/manifest.ts';
import { NS_PER_MS } from '../../awp/units.ts';

/** All that is known of when a request was made and how its time passes. */
export interface Timing {
  manifest: WorldManifest;
  request: Notice<'safety.approval_requested'>;
  facts: ActionFacts;
  receivedAtMs: number;
  /** A reading of the requester's clock, from a tap. */
  reading?: { sessionNs: number; atMs: number };
}

/** An inference: both reference worlds set the expiry one timeout after the request. */
const issuedNs = ({ manifest, request }: Timing) =>
  Math.max(0, request.expires_at_ns - approvalTimeoutMs(manifest) * NS_PER_MS);

function clockOf({ manifest, facts }: Timing): Deadline['clock'] {
  const modes = facts.mode ? [facts.mode] : manifest.time_models;
  if (modes.length > 1) return 'unknown';
  return modes[0] === 'lockstep' ? 'simulated' : 'wall';
}

/** The least that the requester's clock can read now, so that nothing built on it lasts longer than was meant. */
export function requesterNowNs(timing: Timing, nowMs: number, clock = clockOf(timing)): number {
  const readings = [{ sessionNs: issuedNs(timing), atMs: timing.receivedAtMs }, timing.reading ?? []].flat();
  const since = (atMs: number) => (clock === 'wall' ? Math.max(0, nowMs - atMs) * NS_PER_MS : 0);
  return Math.round(Math.max(...readings.map(({ sessionNs, atMs }) => sessionNs + since(atMs))));
}

export function deadlineOf(timing: Timing, nowMs: number): Deadline {
  const { manifest, request, facts } = timing;
  const clock = clockOf(timing);
  const isSimulated = clock === 'simulated';
  let [cause, totalMs]: [Deadline['cause'], number] = ['approval-timeout', approvalTimeoutMs(manifest)];
  const others = [
    ['max-duration', findActionType(manifest, request.type)?.max_duration_ms],
    ['action-deadline', facts.submission?.deadline_ms],
  ] as const;
  // In lockstep these two are only advisory (AWP-ACT-004, AWP-ACT-008).
  for (const [other, limitMs = Infinity] of isSimulated ? [] : others)
    if (limitMs < totalMs) [cause, totalMs] = [other, limitMs];
  const leftMs =
    totalMs - (requesterNowNs(timing, nowMs, isSimulated ? clock : 'wall') - issuedNs(timing)) / NS_PER_MS;
  return {
    cause,
    clock,
    totalMs,
    leftMs: Math.max(0, leftMs),
    endsAtMs: isSimulated ? undefined : Math.round(nowMs + leftMs),
  };
}

/** Basis and validity are checked again on approval (AWP-SAF-013), which a person may be too slow for. */
export function stalenessWarnings(timing: Timing, { clock, totalMs }: Deadline): string[] {
  const { max_basis_age_ms: limitMs, standing_approvals } = timing.manifest.safety_policy;
  const { submission } = timing.facts;
  if (clock === 'simulated') return [];
  const after = (ns: number | undefined) =>
    ns === undefined ? Infinity : (ns - issuedNs(timing)) / NS_PER_MS;
  const basisMs = (submission ? after(submission.basis_ts_mono_ns) : 0) + (limitMs ?? Infinity);
  const validMs = after(submission?.valid_until_ns);
  const staleMs = Math.min(basisMs, validMs);
  if (staleMs >= totalMs) return [];
  const why = basisMs <= validMs ? 'max_basis_age_ms' : 'valid_until_ns';
  const seconds = Number((Math.max(0, staleMs) / 1000).toPrecision(2));
  return [
    `${submission ? 'An' : 'If the action has a basis, an'} approval more than ${seconds} s after the request ends in stale_intent (${why}).` +
      (standing_approvals ? ' A standing approval lets the agent’s next try through.' : ''),
  ];
}
