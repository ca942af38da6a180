import { actionLifecycle } from './action-lifecycle.ts';
import { approvals } from './approvals.ts';
import { commandChannels } from './command-channels.ts';
import { credentials } from './credentials.ts';
import { embodiments } from './embodiments.ts';
import { envelopes } from './envelopes.ts';
import { frameOrder } from './frame-order.ts';
import { frameRates } from './frame-rates.ts';
import { frameStamps } from './frame-stamps.ts';
import { grants } from './grants.ts';
import { heartbeats } from './heartbeats.ts';
import { idempotency } from './idempotency.ts';
import { intents } from './intents.ts';
import { messageSchemas } from './message-schemas.ts';
import { pairing } from './pairing.ts';
import { payloads } from './payloads.ts';
import { poses } from './poses.ts';
import { preemption } from './preemption.ts';
import { profiles } from './profiles.ts';
import type { RuleFamily } from './rule.ts';
import { sourceFaults } from './source-faults.ts';
import { statusSequence } from './status-sequence.ts';
import { ticks } from './ticks.ts';
import { watchdog } from './watchdog.ts';

/** The families that can find a record to be missing come first, so that the rest know of it. */
export const RULE_FAMILIES: RuleFamily[] = [
  sourceFaults,
  messageSchemas,
  pairing,
  statusSequence,
  frameOrder,
  actionLifecycle,
  idempotency,
  intents,
  grants,
  embodiments,
  preemption,
  approvals,
  envelopes,
  commandChannels,
  profiles,
  frameStamps,
  frameRates,
  payloads,
  poses,
  ticks,
  heartbeats,
  watchdog,
  credentials,
];
